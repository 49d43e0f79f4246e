// What the tests in C# share.

using System;
using System.Runtime.CompilerServices;
using GeniusLoci;

static class Checks
{
    public static void Check(bool holds, [CallerFilePath] string file = "", [CallerLineNumber] int line = 0)
    {
        if (!holds) throw new Exception($"{file}:{line}: not so");
    }

    public static Status Refusal(Action call)
    {
        try { call(); }
        catch (LociException error) { return error.Status; }
        return Status.Ok;
    }

    public static bool IsDisposed(Action call)
    {
        try { call(); }
        catch (ObjectDisposedException) { return true; }
        return false;
    }
}
