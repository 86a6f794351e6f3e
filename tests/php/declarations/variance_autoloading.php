<?php
spl_autoload_register(function (string $class) {
    echo "loading $class\n";
    if ($class === 'Shelter') {
        class Shelter { function adopt(Puppy $friend): Animal { return new Animal; } }
    } elseif ($class === 'Kennel') {
        class Kennel extends Shelter { function adopt(Animal $friend): Puppy { return new Puppy; } }
    } elseif ($class === 'Animal') {
        class Animal {}
    } else {
        class Puppy extends Animal { function home(): Kennel { return new Kennel; } }
    }
    echo "loaded $class\n";
});
echo get_class((new Kennel)->adopt(new Animal)), "\n";

class Builder { function with(): static { return $this; } function callback(): callable { return 'strlen'; } }
final class LastBuilder extends Builder {
    function with(): self { return $this; }
    function callback(): Closure { return strlen(...); }
}
echo (new LastBuilder)->with()->callback()('four'), "\n";
