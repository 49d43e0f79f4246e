// Errors, handles, texts and times, on their way across the border.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using System.Text;

namespace GeniusLoci
{
    /// <summary>A call was refused, and has changed nothing.</summary>
    public sealed class LociException : Exception
    {
        public Status Status { get; }

        internal LociException(Status status) : base(LastMessage) { Status = status; }

        /// <summary>The message of this thread's latest failure, for the calls that return a status.</summary>
        public static string LastMessage => Marshal.PtrToStringUTF8(Native.loci_last_error());
    }

    static partial class Native
    {
        const long TicksPerMicrosecond = TimeSpan.TicksPerMillisecond / 1000;
        static readonly Encoding Strict = new UTF8Encoding(false, true);

        public static void Must(Status status)
        {
            if (status != Status.Ok) throw new LociException(status);
        }

        public static void CheckVersion()
        {
            uint found = loci_abi_version();
            if (found < AbiVersion)
                throw new NotSupportedException($"the loci library has ABI {found}, and this needs {AbiVersion}");
        }

        public static long Micros(TimeSpan span) => span.Ticks / TicksPerMicrosecond;
        public static TimeSpan Span(long micros) => new TimeSpan(micros * TicksPerMicrosecond);

        /// <summary>With a 0 at its end. Null stays null, for the library to refuse by name.</summary>
        public static byte[] Utf8(string text)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("a text cannot hold the character 0");
            return Strict.GetBytes(text + "\0");
        }

        public static byte[] TakeBytes(Status status, ref NativeBuffer buffer)
        {
            try
            {
                Must(status);
                var bytes = new byte[checked((int)buffer.Size.ToUInt64())];
                Marshal.Copy(buffer.Data, bytes, 0, bytes.Length);
                return bytes;
            }
            finally
            {
                loci_buffer_free(ref buffer);
            }
        }

        public static string TakeText(Status status, ref NativeBuffer buffer) =>
            Strict.GetString(TakeBytes(status, ref buffer));

        /// <summary>Copies a reading into managed memory, and frees it.</summary>
        public static T TakeReading<Raw, T>(Status status, IntPtr reading, Func<Raw, T> copy) where Raw : struct
        {
            try
            {
                Must(status);
                return copy(Marshal.PtrToStructure<Raw>(reading));
            }
            finally
            {
                loci_reading_free(reading);
            }
        }

        public static T CopyOrNull<Raw, T>(IntPtr raw, Func<Raw, T> copy) where Raw : struct where T : class =>
            raw == IntPtr.Zero ? null : copy(Marshal.PtrToStructure<Raw>(raw));

        public static string TextAt(IntPtr text) => Marshal.PtrToStringUTF8(text);
    }

    [StructLayout(LayoutKind.Sequential)]
    struct NativeBuffer
    {
        public IntPtr Data;
        public UIntPtr Size;
    }

    /// <summary>A pointer and a count in a reading.</summary>
    [StructLayout(LayoutKind.Sequential)]
    struct NativeList
    {
        public IntPtr First;
        public UIntPtr Count;

        public T[] Copy<Raw, T>(Func<Raw, T> copy) where Raw : struct
        {
            var all = new T[(int)Count];
            int size = Marshal.SizeOf<Raw>();
            for (int index = 0; index < all.Length; index++)
                all[index] = copy(Marshal.PtrToStructure<Raw>(First + index * size));
            return all;
        }

        public T[] Copy<T>() where T : struct => Copy((T plain) => plain);
    }

    [StructLayout(LayoutKind.Sequential)]
    struct NativeFile
    {
        public IntPtr Name, Text;
        public UIntPtr Size;
    }

    /// <summary>Holds texts still for a call that takes pointers to several.</summary>
    sealed class PinnedTexts : IDisposable
    {
        readonly List<GCHandle> pins = new List<GCHandle>();

        IntPtr Pin(byte[] bytes)
        {
            pins.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
            return pins[pins.Count - 1].AddrOfPinnedObject();
        }

        public IntPtr[] All(string[] texts) => Array.ConvertAll(texts, text => Pin(Native.Utf8(text)));

        public NativeFile File(string name, string text)
        {
            byte[] bytes = Native.Utf8(text ?? throw new ArgumentNullException(nameof(text)));
            return new NativeFile { Name = Pin(Native.Utf8(name)), Text = Pin(bytes), Size = (UIntPtr)(bytes.Length - 1) };
        }

        public void Dispose() => pins.ForEach(pin => pin.Free());
    }

    // Handles are wrapped here and not by the marshaller, which would need a constructor that IL2CPP may strip.
    sealed class WorldHandle : SafeHandle
    {
        public static readonly WorldHandle None = new WorldHandle(IntPtr.Zero);

        public WorldHandle(IntPtr owned) : base(IntPtr.Zero, true) { SetHandle(owned); }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.loci_world_free(handle);
            return true;
        }
    }

    sealed class SimulationHandle : SafeHandle
    {
        public SimulationHandle(IntPtr owned) : base(IntPtr.Zero, true) { SetHandle(owned); }

        public override bool IsInvalid => handle == IntPtr.Zero;

        protected override bool ReleaseHandle()
        {
            Native.loci_simulation_free(handle);
            return true;
        }
    }
}
