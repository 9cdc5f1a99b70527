//! What `std` would bring, and the few names that every module uses.

pub use alloc::borrow::{Cow, ToOwned};
pub use alloc::boxed::Box;
pub use alloc::rc::Rc;
pub use alloc::string::{String, ToString};
pub use alloc::vec::Vec;
pub use alloc::{format, vec};

pub use crate::wit::Error;

pub type Result<T, E = Error> = core::result::Result<T, E>;
pub type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;
pub type Set<T> = hashbrown::HashSet<T, foldhash::fast::FixedState>;
