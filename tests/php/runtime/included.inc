<?php
$added = $free + 1;
return "from the file";
