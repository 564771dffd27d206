//! Every construction against the definition of acceptance, and against the others.

mod families;
mod generate;
mod inclusion;
mod oracle;
mod own_types;
mod properties;
mod stack;
