@tool
extends EditorPlugin
## Opens the page of each of the library's classes in the editor's help, and quits.

const PAGES := {
	"LociWorld": "an exported game carries the files",
	"LociSimulation": "Writes a snapshot",
	"LociThing": "Has a player make its own way",
	"LociObserver": "whichever camera is current",
	"LociStage": "A scene is about to be freed",
	"LociActor": "It has started or stopped walking",
}


func _enter_tree() -> void:
	await get_tree().create_timer(1.0).timeout
	for title: String in PAGES:
		if await _says(title, PAGES[title]):
			print(title, " has a page")
		else:
			push_error("the page of %s does not say `%s`" % [title, PAGES[title]])
	get_tree().quit()


# The editor makes the pages in the background, so they come after a while.
func _says(title: String, words: String) -> bool:
	var editor := EditorInterface.get_script_editor()
	for attempt in 100:
		editor.goto_help("class_name:" + title)
		await get_tree().create_timer(0.3).timeout
		for page: RichTextLabel in editor.find_children("*", "RichTextLabel", true, false):
			if words in page.get_parsed_text():
				return true
	return false
