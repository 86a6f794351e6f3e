<?php

function phpinfo(int $flags = INFO_ALL): true
{
    echo "phpinfo()\n";
    if ($flags & INFO_GENERAL) {
        echo 'PHP Version => ', PHP_VERSION, "\n\n";
        echo 'System => ', php_uname(), "\n";
        echo "Engine => Spoor\n";
        echo "Server API => Command Line Interface\n";
        echo "Loaded Configuration File => (none)\n";
        echo "Debug Build => no\n";
        echo "Thread Safety => disabled\n";
        echo 'Registered PHP Streams => ', implode(', ', stream_get_wrappers()), "\n";
    }
    if ($flags & INFO_CONFIGURATION) {
        echo "\nConfiguration\n\nDirective => Local Value => Master Value\n";
        foreach (ini_get_all() as $name => ['local_value' => $local, 'global_value' => $global]) {
            echo $name, ' => ', $local == '' ? 'no value' : $local, ' => ', $global == '' ? 'no value' : $global, "\n";
        }
    }
    if ($flags & INFO_MODULES) {
        foreach (get_loaded_extensions() as $extension) {
            echo "\n$extension\n\n$extension support => enabled\n";
        }
    }
    if ($flags & INFO_ENVIRONMENT) {
        echo "\nEnvironment\n\nVariable => Value\n";
        foreach (getenv() as $name => $value) {
            echo "$name => $value\n";
        }
    }
    if ($flags & INFO_VARIABLES) {
        echo "\nPHP Variables\n\nVariable => Value\n";
        foreach ($_SERVER as $name => $value) {
            echo "\$_SERVER['$name'] => ", print_r($value, true), "\n";
        }
    }
    return true;
}
