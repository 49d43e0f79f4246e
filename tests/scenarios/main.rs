//! Whole-world scenarios, through the public API and the command. They share one binary, which links once.

mod story;

mod work;
