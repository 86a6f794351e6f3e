<?php
function attempt(callable $action) {
    try {
        echo json_encode($action()), "\n";
    } catch (Throwable $failure) {
        echo $failure::class, ": ", $failure->getMessage(), "\n";
    }
}
set_error_handler(function ($level, $message) { echo "[$message]\n"; });

$describe = fn($token) => is_array($token) ? token_name($token[0]) . ":$token[2]" : $token;
$source = "a<?php // note\r\nTask::list(\"x{\$y}\", 1.5) |> \\f(...) ?>\n";
echo implode(" ", array_map($describe, token_get_all($source))), "\n";
echo implode(" ", array_map($describe, token_get_all($source, TOKEN_PARSE))), "\n";
attempt(fn() => token_get_all("<?php 1 +;", TOKEN_PARSE));
attempt(fn() => [token_name(T_PAAMAYIM_NEKUDOTAYIM), token_name(-1)]);

class Marked extends PhpToken { public $seen = false; }
foreach (Marked::tokenize("<?php echo 1;") as $token) {
    attempt(fn() => [$token, $token->getTokenName(), $token->is([T_ECHO, ";"]), $token->isIgnorable(), "$token"]);
}
