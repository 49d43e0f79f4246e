// Where the wall time has gone, copied out of a reading. Each struct is laid out as its namesake in loci.h, which
// documents the fields.

using System.Runtime.InteropServices;

// Only native code writes the structs' fields.
#pragma warning disable 169, 649

namespace GeniusLoci
{
    /// <summary>The wall time that one rule or settlement has taken, summed over all threads.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public readonly struct Cost
    {
        public readonly double Seconds;
        public readonly ulong Count;
        public readonly Symbol Name;
        readonly uint reserved;
    }

    /// <summary>Where the time has gone. Each list has the dearest first.</summary>
    public sealed class Costs
    {
        public readonly double WorkSeconds;
        public readonly Cost[] Goals, Activities, Specialists, Settlements;

        [StructLayout(LayoutKind.Sequential)]
        internal struct Raw
        {
            public double WorkSeconds;
            public NativeList Goals, Activities, Specialists, Settlements;
            ulong reserved0, reserved1, reserved2, reserved3;
        }

        internal Costs(Raw raw)
        {
            WorkSeconds = raw.WorkSeconds;
            Goals = raw.Goals.Copy<Cost>();
            Activities = raw.Activities.Copy<Cost>();
            Specialists = raw.Specialists.Copy<Cost>();
            Settlements = raw.Settlements.Copy<Cost>();
        }
    }
}
