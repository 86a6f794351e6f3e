<?php
// Parses, rebuilds and formats generated SQL with phpMyAdmin's parser. The argument is the scale.

declare(strict_types=1);

use PhpMyAdmin\SqlParser\Parser;
use PhpMyAdmin\SqlParser\Utils\{Formatter, Query};

set_include_path('/usr/share/php');
error_reporting(E_ALL & ~E_DEPRECATED);
require 'PhpMyAdmin/SqlParser/autoload.php';

function oneOf(string ...$choices): string
{
    return $choices[mt_rand(0, count($choices) - 1)];
}

/** @param Closure(): string $item */
function several(Closure $item, string $separator = ', '): string
{
    return implode($separator, array_map($item, range(0, mt_rand(0, 4))));
}

function table(): string
{
    return oneOf('customers', 'orders', '`order lines`', 'shop.products', 'payments');
}

function column(): string
{
    return oneOf('id', 'customer_id', 'title', '`status`', 'price', 'created_at', 'quantity');
}

function value(): string
{
    return oneOf((string) mt_rand(0, 9999), mt_rand(1, 99) . '.95', "'open'", "'O''Neil'", 'NULL', 'NOW()', '0x1F');
}

function condition(): string
{
    return match (mt_rand(0, 4)) {
        0 => column() . ' IN (' . several(value(...)) . ')',
        1 => column() . ' BETWEEN 10 AND ' . mt_rand(11, 500),
        2 => '(' . column() . " LIKE '%sale%' OR " . column() . ' IS NULL)',
        default => column() . oneOf(' = ', ' <> ', ' >= ') . value(),
    };
}

function statement(): string
{
    $where = ' WHERE ' . several(condition(...), ' AND ');
    $definition = fn (): string => column() . oneOf(' INT NOT NULL', " VARCHAR(80) DEFAULT ''", ' DECIMAL(9,2)');
    return match (mt_rand(0, 7)) {
        0, 1 => 'SELECT ' . several(column(...)) . ' FROM ' . table() . "$where ORDER BY id DESC LIMIT 20, 10",
        2 => 'SELECT a.id, SUM(b.price * b.quantity) AS total /* report */ FROM ' . table() . ' AS a LEFT JOIN '
            . table() . " AS b ON a.id = b.parent_id$where GROUP BY a.id HAVING total > 100",
        3 => "SELECT CASE WHEN price > 50 THEN 'high' ELSE 'low' END FROM orders$where UNION SELECT title FROM "
            . table(),
        4 => 'INSERT INTO ' . table() . ' (id, title) VALUES '
            . several(fn (): string => '(' . value() . ', ' . value() . ')'),
        5 => 'UPDATE ' . table() . ' SET ' . several(fn (): string => column() . ' = ' . value()) . $where,
        6 => 'DELETE FROM ' . table() . $where,
        7 => 'CREATE TABLE ' . table() . ' (' . several($definition) . ', PRIMARY KEY (id)) ENGINE=InnoDB',
    };
}

mt_srand(2);
$digest = hash_init('md5');
$statements = $errors = $tables = 0;
for ($left = 200 * max(1, (int) ($argv[1] ?? 1)); $left > 0; $left--) {
    $parser = new Parser(several(statement(...), ";\n"));
    $errors += count($parser->errors);
    foreach ($parser->statements as $statement) {
        $statements++;
        $tables += count(Query::getTables($statement));
        hash_update($digest, Formatter::format($statement->build(), ['type' => 'html']));
    }
}
printf("%d statements, %d errors, %d tables, md5 %s\n", $statements, $errors, $tables, hash_final($digest));
