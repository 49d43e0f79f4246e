// The enums of loci.h, which documents each value.

using System;

namespace GeniusLoci
{
    /// <summary>How a call ended. Treat any value that you do not know as a failure.</summary>
    public enum Status : uint
    {
        Ok = 0, NullPointer = 1, BadArgument = 2, Mistakes = 3, BadSnapshot = 4, File = 5, Refused = 6, NoSuchThing = 7,
        TicketClosed = 8, Panicked = 9, Poisoned = 10, BadHandle = 11,
    }

    /// <summary>The kinds of event. Pass over any that you do not know.</summary>
    public enum Topic : uint
    {
        None = 0, Did = 1, Failed = 2, Began = 3, Ended = 4, Blocked = 5, Learned = 6, Refined = 7, Coarsened = 8,
        Dormant = 9, Woken = 10, OverBudget = 11, Spawned = 12, Removed = 13, Became = 14, Emitted = 15, RoleTaken = 16,
        RoleLeft = 17, Departed = 18, Arrived = 19, Intent = 20, Cancelled = 21, Heard = 22, Fired = 23,
        SceneCalled = 24, SceneStarted = 25, SceneFailed = 26, PlotFailed = 27, LeftOut = 28,
    }

    /// <summary>How an activity ended.</summary>
    public enum Outcome : uint
    {
        Done = 1, Failed = 2, Interrupted = 3,
    }

    /// <summary>Why a ticket was cancelled.</summary>
    public enum Cancellation : uint
    {
        ChangedMind = 1, TimedOut = 2, ByCommand = 3, Gone = 4,
    }

    /// <summary>How much of a world is simulated tile by tile.</summary>
    public enum Detail : uint
    {
        Auto = 0, Full = 1, Abstract = 2,
    }

    /// <summary>Which field of a <see cref="Value"/> holds it.</summary>
    public enum ValueKind : uint
    {
        None = 0, Truth = 1, Number = 2, Text = 3, Thing = 4,
    }

    /// <summary>What a <see cref="Thing"/> is, and how it stands.</summary>
    [Flags]
    public enum ThingFlags : uint
    {
        Area = 1, Actor = 2, Player = 4, Driven = 8, Suspended = 16, Expanded = 32, Held = 64, Acting = 128,
    }

    /// <summary>What a <see cref="Query"/> is narrowed to.</summary>
    [Flags]
    public enum QueryFlags : uint
    {
        Actors = 1, Expanded = 2,
    }

    /// <summary>What <see cref="Simulation.RecordCosts"/> times.</summary>
    public enum Costing : uint
    {
        Off = 0, Settlements = 1, Rules = 2,
    }

    /// <summary>How an actor came by an <see cref="Episode"/>.</summary>
    public enum Experience : uint
    {
        Did = 1, Saw = 2, Told = 3,
    }

    /// <summary>What a <see cref="Command"/> does.</summary>
    internal enum Verb : uint
    {
        Observe = 1, Leave = 2, Pin = 3, Unpin = 4, Detail = 5, Spawn = 6, Teleport = 7, GiveGoal = 8, DropGoal = 9,
        Suspend = 10, Resume = 11, Block = 12, Unblock = 13, Drive = 14, Release = 15, Report = 16, Done = 17,
        Fail = 18, Cancel = 19, Request = 20, Unshow = 21, Travel = 22, Join = 23, Quit = 24, Set = 25,
        SetToward = 26, SetGoods = 27,
    }

    /// <summary>Which field of a <see cref="Place"/> counts.</summary>
    internal enum Within : uint
    {
        Middle = 0, Tile = 1, Anchor = 2, Near = 3,
    }
}
