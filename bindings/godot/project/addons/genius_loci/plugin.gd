@tool
extends EditorPlugin

var _packer := WorldPacker.new()


func _enter_tree() -> void:
	add_export_plugin(_packer)


func _exit_tree() -> void:
	remove_export_plugin(_packer)


## Godot exports only resources, so each [LociWorld] is replaced by one that has its files inside.
class WorldPacker:
	extends EditorExportPlugin

	func _get_name() -> String:
		return "GeniusLoci"

	func _begin_customize_resources(_platform: EditorExportPlatform, _features: PackedStringArray) -> bool:
		return true

	# Godot cannot know that a world's files have changed, so nothing of an earlier export may be reused.
	func _get_customization_configuration_hash() -> int:
		return randi()

	func _customize_resource(resource: Resource, _path: String) -> Resource:
		var world := resource as LociWorld
		if world == null:
			return null
		var packed := world.pack()
		if packed == null:
			var cause := "\n".join(world.check())
			get_export_platform().add_message(EditorExportPlatform.EXPORT_MESSAGE_ERROR, "Genius Loci", cause)
		return packed
