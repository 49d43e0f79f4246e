//! `loci show`.

use super::Desk;

#[test]
fn a_given_name_shows_what_the_full_name_does() {
    let desk = Desk::new();
    desk.write("yard.toml", "area.yard = {}\nkind.cart.props.wheels = 4");
    desk.write("script", "0s spawn cart in yard as dobbin");
    desk.says("run yard.toml --script script --for 1s --save s");
    let shown = desk.says("show s dobbin");
    assert!(shown.lines().any(|line| line.split_whitespace().eq(["wheels", "4"])), "{shown}");
    assert_eq!(shown, desk.says("show s yard/spawned-1"));
}
