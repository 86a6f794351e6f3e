<?php

#[NotCloneable]
#[NotSerializable]
class ReflectionExtension implements Reflector
{
    public string $name;

    private function __clone(): void {}
    #[Tentative]
    public function getClassNames(): array;

    public function __construct(string $name);
    public function __toString(): string
    {
        return "Extension [ <persistent> extension $this->name version {$this->getVersion()} ] {\n"
            . implode("\n", [...$this->getFunctions(), ...$this->getClasses()]) . "}\n";
    }

    #[Tentative]
    public function getName(): string
    {
        return $this->name;
    }

    #[Tentative]
    public function getVersion(): ?string
    {
        return PHP_VERSION;
    }

    #[Tentative]
    public function getFunctions(): array
    {
        $names = get_extension_funcs($this->name) ?: [];
        return array_combine($names, array_map(static fn (string $name) => new ReflectionFunction($name), $names));
    }

    #[Tentative]
    public function getConstants(): array
    {
        return get_defined_constants(true)[$this->name] ?? [];
    }

    #[Tentative]
    public function getINIEntries(): array
    {
        return ini_get_all(strtolower($this->name), false) ?: [];
    }

    #[Tentative]
    public function getClasses(): array
    {
        $names = $this->getClassNames();
        return array_combine($names, array_map(static fn (string $name) => new ReflectionClass($name), $names));
    }

    #[Tentative]
    public function getDependencies(): array
    {
        return [];
    }

    #[Tentative]
    public function info(): void
    {
        echo "\n$this->name\n\n$this->name => enabled\n";
    }

    #[Tentative]
    public function isPersistent(): bool
    {
        return true;
    }

    #[Tentative]
    public function isTemporary(): bool
    {
        return false;
    }
}
