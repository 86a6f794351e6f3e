<?php
// Validates generated orders, some of them faulty, against a JSON schema. The argument is the scale.

declare(strict_types=1);

use JsonSchema\Constraints\Constraint;
use JsonSchema\Validator;

set_include_path('/usr/share/php');
error_reporting(E_ALL & ~E_DEPRECATED);
require 'JsonSchema/autoload.php';

const SCHEMA = <<<'JSON'
    {
        "type": "object",
        "required": ["id", "status", "customer", "lines"],
        "additionalProperties": false,
        "properties": {
            "id": {"type": "integer", "minimum": 1},
            "status": {"enum": ["open", "paid", "shipped"]},
            "currency": {"type": "string", "default": "EUR"},
            "customer": {
                "type": "object",
                "properties": {"name": {"type": "string", "minLength": 2}, "address": {"$ref": "#/definitions/address"}}
            },
            "lines": {"type": "array", "minItems": 1, "items": {"$ref": "#/definitions/line"}},
            "tags": {"type": "array", "uniqueItems": true, "items": {"type": "string", "maxLength": 12}},
            "payment": {"oneOf": [{"required": ["card"]}, {"required": ["iban"]}]}
        },
        "patternProperties": {"^x-": {"type": ["string", "null"]}},
        "definitions": {
            "address": {
                "type": "object",
                "required": ["city", "postcode"],
                "properties": {"city": {"type": "string"}, "postcode": {"type": "string", "pattern": "^[0-9]{5}$"}}
            },
            "line": {
                "type": "object",
                "required": ["sku", "quantity"],
                "properties": {
                    "sku": {"type": "string", "pattern": "^[A-Z]{2}-[0-9]+$"},
                    "quantity": {"type": "integer", "minimum": 1, "maximum": 99},
                    "price": {"type": "number", "multipleOf": 0.25}
                }
            }
        }
    }
    JSON;

function usually(mixed $right, mixed $wrong): mixed
{
    return mt_rand(0, 24) === 0 ? $wrong : $right;
}

function order(int $id): string
{
    $line = fn (): array => [
        'sku' => usually('AB-', 'ab') . mt_rand(1, 9999),
        'quantity' => usually(mt_rand(1, 99), 'many'),
        'price' => usually(mt_rand(1, 4000) / 4, 0.1),
    ];
    return json_encode([
        'id' => usually($id, -$id),
        'status' => usually(['open', 'paid', 'shipped'][$id % 3], 'lost'),
        'customer' => [
            'name' => usually("Customer $id", ''),
            'address' => ['city' => usually('Köln', null), 'postcode' => usually('5066' . $id % 10, 'N1')],
        ],
        'lines' => array_map($line, range(0, mt_rand(0, 6))),
        'tags' => ['web', usually('gift', 'web')],
        'payment' => [usually($id % 2 === 0 ? 'card' : 'iban', 'cash') => (string) mt_rand()],
        usually('x-note', 'note') => null,
    ]);
}

mt_srand(3);
$schema = json_decode(SCHEMA);
$validator = new Validator();
$digest = hash_init('md5');
$valid = $errors = 0;
for ($id = 3400 * max(1, (int) ($argv[1] ?? 1)); $id > 0; $id--) {
    $order = json_decode(order($id));
    $validator->reset();
    $validator->validate($order, $schema, Constraint::CHECK_MODE_APPLY_DEFAULTS);
    $valid += (int) $validator->isValid();
    $errors += count($validator->getErrors());
    hash_update($digest, json_encode([$order, $validator->getErrors()]));
}
printf("%d valid, %d errors, md5 %s\n", $valid, $errors, hash_final($digest));
