//! `phpinfo`, in the plain text that PHP's command line prints.

use spoor_vm::prelude::*;

constants! {
    INFO_GENERAL = 1,
    INFO_CREDITS = 2,
    INFO_CONFIGURATION = 4,
    INFO_MODULES = 8,
    INFO_ENVIRONMENT = 16,
    INFO_VARIABLES = 32,
    INFO_LICENSE = 64,
    INFO_ALL = 0xFFFF_FFFF,
}

functions!("information.php": "phpinfo");
