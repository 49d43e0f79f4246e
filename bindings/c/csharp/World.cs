using System;
using System.Collections.Generic;

namespace GeniusLoci
{
    /// <summary>A checked world. It never changes, and any number of threads and simulations can share it.</summary>
    public sealed class World : IDisposable
    {
        internal readonly WorldHandle Handle;

        internal World(Status status, IntPtr owned)
        {
            Native.Must(status);
            Handle = new WorldHandle(owned);
        }

        /// <summary>A world that is built into the library. Each setting overrides a key: <c>membrane.keep=0</c>.</summary>
        public static World BuiltIn(string name, params string[] settings)
        {
            Native.CheckVersion();
            using (var texts = new PinnedTexts())
            {
                var count = (UIntPtr)settings.Length;
                Status status = Native.loci_world_built_in(Native.Utf8(name), texts.All(settings), count, out IntPtr world);
                return new World(status, world);
            }
        }

        /// <summary>A file, or a folder with a <c>world.toml</c>.</summary>
        public static World FromPath(string path, params string[] settings)
        {
            Native.CheckVersion();
            using (var texts = new PinnedTexts())
            {
                var count = (UIntPtr)settings.Length;
                Status status = Native.loci_world_from_path(Native.Utf8(path), texts.All(settings), count, out IntPtr world);
                return new World(status, world);
            }
        }

        /// <summary>The names and texts of a world's files, such as <c>world.toml</c> and <c>prefabs/pub.toml</c>.</summary>
        public static World FromFiles(IEnumerable<KeyValuePair<string, string>> files, params string[] settings)
        {
            Native.CheckVersion();
            using (var texts = new PinnedTexts())
            {
                var all = new List<NativeFile>();
                foreach (var file in files) all.Add(texts.File(file.Key, file.Value));
                Status status = Native.loci_world_from_files(
                    all.ToArray(), (UIntPtr)all.Count, texts.All(settings), (UIntPtr)settings.Length, out IntPtr world);
                return new World(status, world);
            }
        }

        /// <summary>A new world with a pack added: a file, or a built-in pack such as <c>fishing</c>.</summary>
        public World WithPack(string pack) =>
            new World(Native.loci_world_with_pack(Handle, Native.Utf8(pack), out IntPtr world), world);

        /// <summary>A new world with a pack added from its text.</summary>
        public World WithPack(string name, string toml)
        {
            using (var texts = new PinnedTexts())
            {
                NativeFile pack = texts.File(name, toml);
                return new World(Native.loci_world_with_pack_file(Handle, ref pack, out IntPtr world), world);
            }
        }

        /// <summary>What is allowed, but unlikely to be meant. Empty if there is nothing.</summary>
        public string Warnings() => Native.TakeText(Native.loci_world_warnings(Handle, out NativeBuffer text), ref text);

        /// <summary>The <c>host</c> data of a table such as <c>kind.door</c>, as JSON.</summary>
        public Symbol Host(string table)
        {
            Native.Must(Native.loci_world_host(Handle, Native.Utf8(table), out Symbol host));
            return host;
        }

        /// <summary>The game's unit and axes, in which every point comes and goes.</summary>
        public GameSpace Space
        {
            get
            {
                Native.Must(Native.loci_world_space(Handle, out GameSpace space));
                return space;
            }
        }

        /// <summary>Its simulations run on.</summary>
        public void Dispose() => Handle.Dispose();
    }
}
