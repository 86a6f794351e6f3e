<?php
namespace Shapes\Flat {
    const SIDES = 4;
    function area(): string { return __FUNCTION__; }
    function strlen(string $text): string { return 'shadowed'; }
    class Square { function name(): string { return __METHOD__; } }
    echo strlen('abc'), ' ', \strlen('abc'), ' ', count([1]), ' ', PHP_INT_SIZE, ' ', namespace\SIDES, "\n";
}

namespace {
    use Shapes\Flat;
    use Shapes\Flat\{Square as Box, function area, const SIDES};

    echo (new BOX)->name(), ' ', AREA(), ' ', SIDES, ' ', Flat\SIDES, ' ', \SHAPES\FLAT\SIDES, "\n";
    echo Box::class, ' ', Flat\Missing::class, ' [', __NAMESPACE__, "]\n";
    var_dump(defined('shapes\flat\SIDES'), defined('Shapes\Flat\sides'), function_exists('\shapes\flat\AREA'));
}
