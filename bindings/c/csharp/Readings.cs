// The structs that the library fills. Each is laid out as its namesake in loci.h, which documents the fields.

using System;
using System.Runtime.InteropServices;

// Only native code writes these fields.
#pragma warning disable 169, 649

namespace GeniusLoci
{
    /// <summary>Where something stands. It has no area if there is no position.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Position
    {
        public readonly Id Area;
        readonly uint flags;
        public readonly Symbol Anchor;
        public readonly Tile Tile;
        public readonly Point Point;
        public readonly double Facing;
        readonly ulong reserved;

        public bool HasTile => (flags & 1) != 0;
        public bool HasFacing => (flags & 2) != 0;
    }

    /// <summary>What a driven body is to do next. Its ticket is 0 if there is nothing.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Intent
    {
        public readonly Id Actor;
        public readonly uint Ticket;
        public readonly Symbol What;
        public readonly Id Target;
        public readonly Participants With;
        public readonly Position To;
        readonly long takes, expires;
        public readonly Symbol Host;
        readonly uint reserved0, reserved1, reserved2, reserved3, reserved4;

        public bool IsWalk => !To.Area.IsNone;
        public TimeSpan Takes => Native.Span(takes);
        public TimeSpan Expires => Native.Span(expires);
    }

    /// <summary>A walk or an interaction under way.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct ThingAction
    {
        public readonly Symbol What;
        public readonly Symbol Host;
        public readonly Id Target;
        public readonly double Progress;
        public readonly Position To;
        readonly ulong reserved;
    }

    /// <summary>An area or thing, as it is now. It has no id if it could not be read.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Thing
    {
        public readonly Id Id;
        public readonly Id Holder;
        public readonly ThingFlags Flags;
        public readonly Symbol Kind;
        public readonly Symbol Activity;
        public readonly Symbol Host;
        public readonly Position Position;
        public readonly ThingAction Action;
        public readonly Intent Intent;
        readonly ulong reserved0, reserved1, reserved2, reserved3, reserved4;

        /// <summary>Whether it has all of these flags. Unlike <c>HasFlag</c>, this never boxes.</summary>
        public bool Is(ThingFlags flags) => (Flags & flags) == flags;
    }

    /// <summary>A prop's value, or one of an <c>emit</c>.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Value
    {
        public readonly ValueKind Type;
        public readonly Symbol Text;
        public readonly double Number;
        public readonly Id Thing;
        readonly ulong reserved;

        public bool IsTrue => Type == ValueKind.Truth && Number != 0;
    }

    /// <summary>A role that an actor holds, such as a place in a queue, a seat or a job.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Role
    {
        public readonly Id Site, Slot;
        public readonly Symbol Name, Specialist;
        public readonly uint SlotNumber;
        readonly uint reserved0, reserved1, reserved2;
    }

    /// <summary>An interaction that a thing offers.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Offer
    {
        public readonly Symbol What;
        public readonly Symbol Host;
        public readonly Participants With;
        readonly uint flags;
        readonly uint reserved0, reserved1, reserved2, reserved3, reserved4;

        public bool IsPossible => (flags & 1) != 0;
    }

    /// <summary>Something that happened. <c>LociTopic</c> in loci.h says which fields each topic has.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct WorldEvent
    {
        readonly long time;
        readonly ulong serial;
        public readonly Topic Topic;
        public readonly Symbol What;
        public readonly Id Actor;
        public readonly Id Target;
        public readonly uint Ticket;
        readonly uint cause;
        public readonly Intent Intent;
        readonly uint flags;
        readonly uint reserved0, reserved1, reserved2, reserved3, reserved4, reserved5, reserved6;

        public TimeSpan Time => Native.Span(time);
        public bool IsAtomic => (flags & 1) != 0;
        public Outcome Outcome => (Outcome)(Topic == Topic.Ended ? cause : 0);
        public Cancellation Cancellation => (Cancellation)(Topic == Topic.Cancelled ? cause : 0);
    }

    /// <summary>How far <see cref="Simulation.AdvanceWithin"/> got.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Progress
    {
        readonly long advanced, remaining;
        readonly uint flags;
        readonly uint reserved0, reserved1, reserved2;

        public TimeSpan Advanced => Native.Span(advanced);
        public TimeSpan Remaining => Native.Span(remaining);
        public bool IsSettled => (flags & 1) != 0;
    }

    /// <summary>What became of one command.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Receipt
    {
        public readonly Id Spawned;
        public readonly Status Status;
        readonly uint reserved;
    }
}
