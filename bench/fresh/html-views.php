<?php
// Builds pages as trees of elements, edits them with visitors, and renders them through output buffers.

declare(strict_types=1);

abstract class Node
{
    abstract public function render(): void;

    public function accept(object $visitor): void
    {
        $method = 'visit' . static::class;
        if (method_exists($visitor, $method)) {
            $visitor->$method($this);
        }
    }
}

final class Text extends Node
{
    public function __construct(public string $content)
    {
    }

    public function render(): void
    {
        echo htmlspecialchars($this->content);
    }
}

final class Element extends Node
{
    /** @var array<string, string|int|bool> */
    public array $attributes = [];
    /** @var list<Node> */
    private array $children = [];

    public function __construct(public readonly string $tag)
    {
    }

    public function with(string $name, string|int|bool $value): self
    {
        $this->attributes[$name] = $value;
        return $this;
    }

    public function add(Node|string $child): self
    {
        $this->children[] = $child instanceof Node ? $child : new Text($child);
        return $this;
    }

    public function accept(object $visitor): void
    {
        parent::accept($visitor);
        foreach ($this->children as $child) {
            $child->accept($visitor);
        }
    }

    public function render(): void
    {
        echo '<', $this->tag;
        foreach ($this->attributes as $name => $value) {
            if ($value !== false) {
                echo $value === true ? " $name" : " $name=\"" . htmlspecialchars((string) $value) . '"';
            }
        }
        echo '>';
        foreach ($this->children as $child) {
            $child->render();
        }
        echo "</$this->tag>";
    }
}

function catalogue(int $page): Element
{
    $list = new Element('ul')->with('data-page', $page);
    for ($id = $page * 40; $id < ($page + 1) * 40; $id++) {
        $title = ucwords(['nuts & bolts', 'copper pipe, 3/4"', 'tape -- extra wide'][$id % 3]);
        $link = new Element('a')->with('href', ($id % 5 ? '' : 'https://example.com') . "/items/$id")->add($title);
        $list->add(new Element('li')
            ->with('class', $id % 2 ? 'item odd' : 'item')
            ->add($link)
            ->add(sprintf(' %.2f ', $id * 37 % 5000 / 100))
            ->add(new Element('button')->with('disabled', $id % 7 === 0)->add('Buy')));
    }
    return new Element('main')->add(new Element('h1')->add("Page $page"))->add($list);
}

$links = new class {
    public function visitElement(Element $element): void
    {
        if ($element->tag === 'a' && str_starts_with($element->attributes['href'], 'https:')) {
            $element->with('rel', 'noopener');
        }
    }
};
$typography = new class {
    public function visitText(Text $text): void
    {
        $text->content = strtr($text->content, ['--' => '–', '3/4' => '¾']);
    }
};

$digest = '';
for ($page = 0; $page < 3000; $page++) {
    $tree = catalogue($page);
    $tree->accept($links);
    $tree->accept($typography);
    ob_start();
    $tree->render();
    $digest = md5($digest . ob_get_clean());
}
echo $digest, "\n";
