extends SceneTree
## Runs each [code]test_[/code] method of the scripts that are named after [code]--[/code]. It fails if any does.

const Case := preload("res://tests/case.gd")


func _initialize() -> void:
	await process_frame
	var failed := 0
	var tried := 0
	for file in OS.get_cmdline_user_args():
		var script := load("res://tests/%s.gd" % file) as GDScript
		if script == null or not script.can_instantiate():
			failed += 1
			continue
		for method in script.get_script_method_list():
			if method.name.begins_with("test_"):
				tried += 1
				failed += 0 if await _passes(script, method.name) else 1
	print("%d of %d failed" % [failed, tried])
	quit(1 if failed > 0 or tried == 0 else 0)


func _passes(script: GDScript, method: String) -> bool:
	var case: Case = script.new()
	root.add_child(case)
	OS.add_logger(case.errors)
	await case.call(method)
	var errors := case.errors
	root.remove_child(case)
	case.free()
	OS.remove_logger(errors)
	print("%s %s" % ["ok    " if errors.messages.is_empty() else "FAILED", method])
	for message in errors.messages:
		print("       ", message)
	return errors.messages.is_empty()
