<?php
class Point { public int $x = 1; }
enum Twice: int { case One = 1; case Uno = 1; }
enum Mixed_: int { case Text = 'a'; }
class Lazy {
    const LOOP = self::AROUND;
    const AROUND = self::LOOP;
    const ORPHAN = parent::X;
    const SKIPPED = true ? 'taken' : missing();
}
function orphan(object $default = new self): void {}

$attempts = [
    fn () => Lazy::SKIPPED,
    fn () => Lazy::LOOP,
    fn () => Lazy::ORPHAN,
    fn () => orphan(),
    fn () => Twice::One,
    fn () => Mixed_::from(1),
    fn () => eval('const X = (new Point)->x;'),
    fn () => eval('const Y = (new Point)[0];'),
    fn () => eval('declare(encoding=UTF);'),
];
foreach ($attempts as $attempt) {
    try {
        echo $attempt(), "\n";
    } catch (Error $error) {
        echo get_class($error), ': ', $error->getMessage(), "\n";
    }
}
