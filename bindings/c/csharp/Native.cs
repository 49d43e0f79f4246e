// The functions of loci.h. Every struct is blittable, so a reference to a span's first element pins all of it.

using System;
using System.Runtime.InteropServices;

namespace GeniusLoci
{
    static partial class Native
    {
        public const uint AbiVersion = 3;

        // A player's defines hold in the editor too, which has nothing linked into it.
#if (UNITY_IOS || LOCI_STATIC) && !UNITY_EDITOR
        const string Library = "__Internal";
#else
        const string Library = "loci";
#endif
        const CallingConvention Cdecl = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern uint loci_abi_version();
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr loci_last_error();
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void loci_buffer_free(ref NativeBuffer buffer);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void loci_reading_free(IntPtr reading);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_symbol(byte[] utf8, out uint symbol);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern IntPtr loci_symbol_text(uint symbol);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_world_built_in(
            byte[] name, IntPtr[] settings, UIntPtr settingCount, out IntPtr world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_world_from_path(
            byte[] path, IntPtr[] settings, UIntPtr settingCount, out IntPtr world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_world_from_files(
            NativeFile[] files, UIntPtr fileCount, IntPtr[] settings, UIntPtr settingCount, out IntPtr world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_world_with_pack(WorldHandle original, byte[] pack, out IntPtr world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_world_with_pack_file(
            WorldHandle original, ref NativeFile pack, out IntPtr world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_world_warnings(WorldHandle world, out NativeBuffer warnings);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_world_host(WorldHandle world, byte[] table, out Symbol host);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_world_space(WorldHandle world, out GameSpace space);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void loci_world_free(IntPtr world);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_simulation_new(WorldHandle world, ulong seed, out IntPtr sim);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_simulation_from_bytes(
            ref byte bytes, UIntPtr size, WorldHandle world, out IntPtr sim);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_simulation_from_path(byte[] path, WorldHandle world, out IntPtr sim);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_simulation_copy(SimulationHandle sim, out IntPtr copy);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern void loci_simulation_free(IntPtr sim);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_save_bytes(SimulationHandle sim, out NativeBuffer snapshot);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_save_path(SimulationHandle sim, byte[] path);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_current_world(SimulationHandle sim, out IntPtr world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_change_world(SimulationHandle sim, WorldHandle world);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_carry(SimulationHandle sim, ref Id ids, UIntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_migration(SimulationHandle sim, out NativeBuffer words);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_migration_json(SimulationHandle sim, out NativeBuffer json);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_hash(SimulationHandle sim, out ulong hash);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_set_threads(SimulationHandle sim, uint threads);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_threads(SimulationHandle sim, out uint threads);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_record_costs(SimulationHandle sim, Costing costing);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_costs(SimulationHandle sim, out IntPtr costs);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_least_time_on(SimulationHandle sim, uint cores, out double seconds);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_runner_start(SimulationHandle sim);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_runner_advance(SimulationHandle sim, long span, out ulong request);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_runner_submit(
            SimulationHandle sim, ref Command commands, UIntPtr count, out ulong request);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_runner_submit_text(SimulationHandle sim, byte[] line, out ulong request);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_runner_show(
            SimulationHandle sim, ulong actor, ref Id seen, UIntPtr count, out ulong request);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_runner_backlog(SimulationHandle sim, out UIntPtr backlog);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_runner_refresh(SimulationHandle sim);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_runner_wait(SimulationHandle sim);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_runner_notice(SimulationHandle sim, out NativeNotice notice);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_runner_stop(SimulationHandle sim);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_advance(SimulationHandle sim, long span);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_advance_within(
            SimulationHandle sim, long span, long budget, out Progress progress);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_allow_trailing(SimulationHandle sim, long most);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_settle(SimulationHandle sim);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_skip(SimulationHandle sim, long span, ref Filter until, out WorldEvent heard);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_now(SimulationHandle sim, out long now);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_date(SimulationHandle sim, out NativeBuffer date);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_submit(
            SimulationHandle sim, ref Command commands, UIntPtr count, ref Receipt receipts);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_submit(
            SimulationHandle sim, ref Command commands, UIntPtr count, IntPtr receipts);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_submit_text(SimulationHandle sim, byte[] line, out Id spawned);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_show(SimulationHandle sim, ulong actor, ref Id seen, UIntPtr count);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_subscribe(SimulationHandle sim, ref Filter filter, out ulong subscription);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_unsubscribe(SimulationHandle sim, ulong subscription);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_drain_events(
            SimulationHandle sim, ref WorldEvent events, UIntPtr capacity, out UIntPtr count);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_event_json(SimulationHandle sim, ref WorldEvent heard, out NativeBuffer json);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_event_value(
            SimulationHandle sim, ref WorldEvent heard, uint name, out Value value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_event_fact(SimulationHandle sim, ref WorldEvent heard, out IntPtr fact);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_event_plot(SimulationHandle sim, ref WorldEvent heard, out IntPtr plot);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_find(SimulationHandle sim, byte[] name, out Id id);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_find_all(SimulationHandle sim, IntPtr[] names, UIntPtr count, ref Id ids);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_select(
            SimulationHandle sim, ref Query query, ref Id ids, UIntPtr capacity, out UIntPtr total);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_read(SimulationHandle sim, ref Id ids, UIntPtr count, ref Thing things);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_motions(
            SimulationHandle sim, ref Id ids, UIntPtr count, ref ThingMotion motions);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_route(
            SimulationHandle sim, ulong actor, ref Waypoint waypoints, UIntPtr capacity, out UIntPtr total);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_journeys(
            SimulationHandle sim, ref Id ids, UIntPtr count, ref Journey journeys);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_roles(
            SimulationHandle sim, ulong actor, ref Role roles, UIntPtr capacity, out UIntPtr total);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_place_at(SimulationHandle sim, ref Point point, out Place place);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_evaluate(SimulationHandle sim, byte[] expression, out Value value);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_props(
            SimulationHandle sim, ref Id ids, UIntPtr count, uint prop, ref Value values);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_toward(
            SimulationHandle sim, ref Id ids, UIntPtr count, uint prop, ulong other, ref Value values);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_goods(
            SimulationHandle sim, ref Id ids, UIntPtr count, uint good, ref ulong amounts);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_offers(
            SimulationHandle sim, ulong actor, ulong target, ref Offer offers, UIntPtr capacity, out UIntPtr total);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_obstacle(
            SimulationHandle sim, ulong actor, ulong target, uint what, out NativeBuffer words);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_name(SimulationHandle sim, ulong id, out NativeBuffer name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_given_name(SimulationHandle sim, ulong id, out NativeBuffer name);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_history_json(SimulationHandle sim, ulong id, out NativeBuffer json);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_state_json(SimulationHandle sim, ulong id, out NativeBuffer json);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_why(SimulationHandle sim, ulong actor, out NativeBuffer words);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_recall(
            SimulationHandle sim, ulong actor, ref Recall question, out NativeBuffer json);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_plots_json(SimulationHandle sim, out NativeBuffer json);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_plots(SimulationHandle sim, out IntPtr plots);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_recollect(
            SimulationHandle sim, ulong actor, ref Recall question, out IntPtr recollection);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_history(SimulationHandle sim, ulong id, out IntPtr history);

        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_start_journal(SimulationHandle sim);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_stop_journal(SimulationHandle sim);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_journal(SimulationHandle sim, out NativeBuffer script);
        [DllImport(Library, CallingConvention = Cdecl)]
        public static extern Status loci_replay(SimulationHandle sim, byte[] script);
    }
}
