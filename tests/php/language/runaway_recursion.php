<?php
ini_set('memory_limit', '8M');
ini_set('display_errors', '0');
ini_set('log_errors', '0');
register_shutdown_function(function () { echo substr(error_get_last()['message'], 0, 46), "\n"; });
function descend() { descend(); }
descend();
