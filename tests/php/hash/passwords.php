<?php

$hash = password_hash('secret', PASSWORD_DEFAULT, ['cost' => 4]);
var_dump(password_verify('secret', $hash), password_verify('other', $hash), password_verify('secret', 'junk'));
var_dump(password_verify('a', '$2y$04$s.bnYNULpfsaitB8h9Hw/etO/X9S1JtCAu9tPLWwJvSPtruepOt2K'));
var_dump(password_needs_rehash($hash, null), password_needs_rehash($hash, PASSWORD_BCRYPT, ['cost' => 4]));
var_dump(password_get_info($hash));
try { password_hash('secret', null, ['cost' => 3]); } catch (ValueError $error) { echo $error->getMessage(), "\n"; }
