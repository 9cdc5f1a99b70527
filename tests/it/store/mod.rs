//! The store. What holds for every back end is written once, and listed in `on_each_backend!`.

/// Makes a test on SQLite, and one on DynamoDB, of each function that takes a [`Site`].
macro_rules! on_each_backend {
    ($($test:ident),+ $(,)?) => {
        mod on_sqlite {
            $(#[test]
            fn $test() {
                super::$test(&super::Site::sqlite());
            })+
        }

        #[cfg(feature = "dynamodb")]
        mod on_dynamodb {
            $(#[test]
            fn $test() {
                super::$test(&super::Site::dynamodb(""));
            })+
        }
    };
}

mod durability;
mod format;
mod import;
mod journal;
#[cfg(feature = "dynamodb")]
mod on_dynamodb;
mod on_sqlite;
mod sessions;
mod site;
mod users;
