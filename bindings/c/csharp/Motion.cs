// How things move. Each struct is laid out as its namesake in loci.h, which documents the fields.
// UnityEngine has a `Motion` and a `Space`, so these two have longer names.

using System;
using System.Runtime.InteropServices;

// Only native code writes these fields.
#pragma warning disable 169, 649

namespace GeniusLoci
{
    /// <summary>The game's unit and axes, as a world's <c>space</c> table states them.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct GameSpace
    {
        public readonly double UnitsPerTile;
        readonly uint flags;
        readonly uint reserved0, reserved1, reserved2, reserved3, reserved4;

        public bool IsZUp => (flags & 1) != 0;
        public bool IsLeftHanded => (flags & 2) != 0;
    }

    /// <summary>Where to draw a thing at this instant. It has no area if there is nowhere.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct ThingMotion
    {
        public readonly Id Area;
        public readonly Point Point, Velocity;
        public readonly double Speed, Facing;
        readonly uint flags;
        readonly uint reserved0, reserved1, reserved2, reserved3, reserved4;

        public bool HasFacing => (flags & 1) != 0;
    }

    /// <summary>A tile or an anchor that a walker has yet to reach.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Waypoint
    {
        public readonly Id Area;
        public readonly Point Point;
        readonly long arrives;
        readonly ulong reserved;

        public TimeSpan Arrives => Native.Span(arrives);
    }

    /// <summary>How far a traveller has got on the road from one settlement to the next.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Journey
    {
        public readonly Position From, To;
        readonly long departed, arrives;
        public readonly double Progress;
        readonly ulong reserved;

        public bool IsUnderWay => !From.Area.IsNone;
        public TimeSpan Departed => Native.Span(departed);
        public TimeSpan Arrives => Native.Span(arrives);
    }
}
