extends "res://tests/case.gd"
## Plays the demo by its keys, from the street to the next hamlet.

const Demo := preload("res://demo/main.gd")
const ARROWS := {"ui_left": Vector3.LEFT, "ui_right": Vector3.RIGHT, "ui_up": Vector3.FORWARD, "ui_down": Vector3.BACK}

var demo: Demo
var deeds: Array[String] = []


func test_an_evening_at_the_pub() -> void:
	RenderingServer.render_loop_enabled = false
	demo = preload("res://demo/main.tscn").instantiate()
	add_child(demo)
	var simulation := demo.simulation
	simulation.did.connect(func(actor: String, what: String, _target: String) -> void: deeds.append(actor + " " + what))
	await frames(5)
	var you := demo.player.thing
	expect(people(), ["ada", "ben", "cai", "dora", "landlord"])
	await until("the regulars are driven", 60.0, simulation.get_thing("ada").is_driven)
	expect(simulation.get_thing("hamlet").is_expanded(), false)

	await walk([Vector2(6.5, 9.5), Vector2(6.5, 7.5), Vector2(2.5, 6.6)])
	expect(you.get_holder().get_name(), "pub")
	await until("somebody is at the bar", 60.0, func() -> bool: return simulation.evaluate("bar.queuer_count") > 0)
	await choose("Queue for a pint")
	expect(you.get_prop("queuer_rank") > 1, true)
	await frames(120)
	picture()
	await walk([Vector2(3.5, 3.2)])
	expect(demo.choices.has("Order a pint"), false)
	await until("your turn", 60.0, func() -> bool: return demo.choices.has("Order a pint"))
	await choose("Order a pint")
	await until("the pint", 20.0, func() -> bool: return you.get_goods("ale") == 1)
	expect([you.get_goods("coins"), you.get_roles().size()], [2, 0])

	await walk([Vector2(7.5, 4.4)])
	await choose("Steal the purse")
	await until("the theft", 5.0, func() -> bool: return "Landlord saw you steal!" in demo.news)
	await frames(2)
	expect(simulation.get_thing("purse").get_holder().get_id(), you.get_id())
	expect(demo.stage.get_node_for("purse"), null)
	expect("stole" in simulation.get_thing("landlord").recall({"news": true}).text, true)
	expect("ada drink" in deeds and "dora wash" in deeds, true)

	await walk([Vector2(7.5, 5.5), Vector2(11.5, 5.5), Vector2(11.5, 2.5)])
	await choose("Sleep")
	expect(simulation.get_date().left(19), "day 2, tuesday, 06:")
	expect(demo.news.back(), "You wake.")
	deeds.clear()
	await until("the driven go on", 60.0, func() -> bool: return "ben drink" in deeds)
	expect(simulation.get_thing("ben").is_driven(), true)

	await walk([Vector2(11.5, 7.5), Vector2(6.5, 7.5), Vector2(6.5, 9.5)])
	await choose("Take the road to the hamlet")
	await until("half the road", 20.0, func() -> bool: return you.get_journey().get("progress", 0.0) > 0.5)
	expect(absf(demo.hero.position.x - 47.0) < 2.0, true)
	await until("the hamlet", 20.0, func() -> bool: return not demo.player.is_carried())
	expect([you.get_holder().get_name(), demo.news.back(), people()], ["hamlet", "You come to the hamlet.", ["edda"]])
	expect(simulation.get_thing("ada").is_driven(), false)
	expect(simulation.get_summary().stalled, [])
	leave("played.txt", simulation.get_journal().to_utf8_buffer())
	leave("played.hash", simulation.get_hash().to_utf8_buffer())
	leave("played.loci", simulation.to_bytes())

	await press(KEY_F5)
	await until("the save", 600.0, func() -> bool: return demo.news.back() == "Saved.")
	var saved_at := you.get_position()
	await walk([Vector2(78.5, 10.5)])
	await press(KEY_F9)
	expect([you.is_valid(), demo.player.thing.get_position(), demo.hero.position], [false, saved_at, saved_at.point])
	expect([demo.player.thing.get_goods("coins"), people()], [2, ["edda"]])


## Who has a scene.
func people() -> Array:
	var names := demo.stage.get_children().filter(func(node: Node) -> bool: return node.has_node("Figure"))
	names = names.map(func(node: Node) -> String: return node.name)
	names.sort()
	return names


func walk(way: Array[Vector2]) -> void:
	for stop in way:
		var is_there := func() -> bool:
			var ahead := Vector3(stop.x, 0.0, stop.y) - demo.hero.position
			for arrow: String in ARROWS:
				Input.action_press(arrow, maxf(ahead.normalized().dot(ARROWS[arrow]), 0.0))
			return ahead.length() < 0.1
		await until("a walk to %s" % stop, 10.0, is_there)
	for arrow: String in ARROWS:
		Input.action_release(arrow)
	await frames(2)


func choose(words: String) -> void:
	if not demo.choices.has(words):
		push_error("`%s` is not among %s" % [words, demo.choices.keys()])
	await press((KEY_1 + demo.choices.keys().find(words)) as Key)


func press(key: Key) -> void:
	var event := InputEventKey.new()
	event.keycode = key
	event.pressed = true
	get_viewport().push_input(event)
	await frames(2)


## The manual's, when there is a screen.
func picture() -> void:
	if DisplayServer.get_name() != "headless":
		RenderingServer.force_draw()
		leave("godot.png", get_viewport().get_texture().get_image().save_png_to_buffer())
