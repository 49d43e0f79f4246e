// Numbers that stand for things and for texts.

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace GeniusLoci
{
    /// <summary>An area or thing. It holds across saves, and must be carried over a patch. The default is none.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Id : IEquatable<Id>
    {
        public readonly ulong Bits;

        public Id(ulong bits) { Bits = bits; }

        public bool IsNone => Bits == 0;
        public bool Equals(Id other) => Bits == other.Bits;
        public override bool Equals(object other) => other is Id && Equals((Id)other);
        public override int GetHashCode() => Bits.GetHashCode();
        public override string ToString() => Bits.ToString();
        public static bool operator ==(Id one, Id other) => one.Bits == other.Bits;
        public static bool operator !=(Id one, Id other) => one.Bits != other.Bits;
    }

    /// <summary>
    /// A text as a number, the same in every simulation until the process ends. Making one from a string allocates, so
    /// keep those that you need in static fields. The default is none.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Symbol : IEquatable<Symbol>
    {
        static readonly Dictionary<uint, string> Texts = new Dictionary<uint, string>();

        public readonly uint Index;

        public Symbol(string text) { Native.Must(Native.loci_symbol(Native.Utf8(text), out Index)); }

        public bool IsNone => Index == 0;
        public bool Equals(Symbol other) => Index == other.Index;
        public override bool Equals(object other) => other is Symbol && Equals((Symbol)other);
        public override int GetHashCode() => (int)Index;
        public static bool operator ==(Symbol one, Symbol other) => one.Index == other.Index;
        public static bool operator !=(Symbol one, Symbol other) => one.Index != other.Index;

        /// <summary>Its text, which is allocated only the first time.</summary>
        public override string ToString()
        {
            lock (Texts)
            {
                string text;
                if (!Texts.TryGetValue(Index, out text))
                    Texts[Index] = text = Marshal.PtrToStringUTF8(Native.loci_symbol_text(Index));
                return text;
            }
        }
    }

    /// <summary>An interaction's further participants.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Participants
    {
        public const int Max = 6;

        readonly Id first, second, third, fourth, fifth, sixth;

        public Participants(ReadOnlySpan<Id> ids)
        {
            if (ids.Length > Max) throw new ArgumentException("there are at most 6 further participants", nameof(ids));
            first = At(ids, 0);
            second = At(ids, 1);
            third = At(ids, 2);
            fourth = At(ids, 3);
            fifth = At(ids, 4);
            sixth = At(ids, 5);
        }

        // Mono's compiler cannot index a ReadOnlySpan.
        static Id At(ReadOnlySpan<Id> ids, int index) =>
            index < ids.Length ? MemoryMarshal.GetReference(ids.Slice(index)) : default(Id);

        public int Count
        {
            get
            {
                int count = 0;
                while (count < Max && !this[count].IsNone) count++;
                return count;
            }
        }

        public Id this[int index]
        {
            get
            {
                switch (index)
                {
                    case 0: return first;
                    case 1: return second;
                    case 2: return third;
                    case 3: return fourth;
                    case 4: return fifth;
                    case 5: return sixth;
                    default: throw new ArgumentOutOfRangeException(nameof(index));
                }
            }
        }
    }
}
