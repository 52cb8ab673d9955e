// Runs before PowerShell or a .NET program. The guest's runtime is newer than the .NET Framework that samples are
// written for, and a sample often swallows the exception that says so. This reports it as it is thrown.
using System;
using System.IO;
using System.Reflection;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

internal static class StartupHook
{
    const int ClassNotRegistered = unchecked((int)0x80040154);

    static readonly string[] Lacks = {
        "A parameter cannot be found", "is not a supported encoding", "Unable to find type"
    };

    [ThreadStatic]
    static bool busy;

    [DllImport("amsi.dll", CharSet = CharSet.Unicode)]
    static extern int TellGap(string clause);

    public static void Initialize()
    {
        AppDomain.CurrentDomain.FirstChanceException += OnThrow;
        AppDomain.CurrentDomain.UnhandledException += OnUnhandled;
        SettlePolicy();
    }

    // PowerShell would write two scripts to the temporary folder, to learn that nothing restricts it.
    static void SettlePolicy()
    {
        var entry = Assembly.GetEntryAssembly();
        var policy = entry == null || entry.GetName().Name != "pwsh" ? null :
            Type.GetType("System.Management.Automation.Security.SystemPolicy, System.Management.Automation");
        var known = policy == null ? null :
            policy.GetField("s_systemLockdownPolicy", BindingFlags.Static | BindingFlags.NonPublic);

        if (known != null)
            known.SetValue(null, Enum.ToObject(Nullable.GetUnderlyingType(known.FieldType), 0));
    }

    static void Tell(string start, string message)
    {
        TellGap(start + message.Split('\r', '\n')[0].TrimEnd('.', ' '));
    }

    static bool IsForWantOfFramework(Exception thrown)
    {
        var missing = thrown as FileNotFoundException;

        if (missing != null)
            return missing.FileName != null && missing.FileName.Contains("PublicKeyToken=") &&
                   !missing.FileName.Contains(".resources,") && !missing.FileName.Contains(".XmlSerializers,");
        return thrown is PlatformNotSupportedException || thrown is NotImplementedException ||
               thrown is MissingMemberException || thrown is TypeLoadException || thrown is BadImageFormatException ||
               thrown is InvalidProgramException || thrown.HResult == ClassNotRegistered;
    }

    static bool IsForWantOfPowerShell5(Exception thrown)
    {
        string type = thrown.GetType().Name;

        // A search by Get-Command is no attempt to run anything. A name is tried with "get-" before it too.
        if (type == "CommandNotFoundException")
            return !thrown.Message.Contains("'get-") && !Environment.StackTrace.Contains("GetCommandCommand");
        return (type == "ParameterBindingException" || type == "ParameterBindingArgumentTransformationException" ||
                type == "RuntimeException") &&
               Array.Exists(Lacks, thrown.Message.Contains);
    }

    static void OnThrow(object sender, FirstChanceExceptionEventArgs notice)
    {
        if (busy)
            return;
        busy = true;
        try {
            if (IsForWantOfFramework(notice.Exception))
                Tell("it asked for something that the guest's .NET lacks: ", notice.Exception.Message);
            else if (IsForWantOfPowerShell5(notice.Exception))
                Tell("it asked for something that the guest's PowerShell lacks: ", notice.Exception.Message);
        } finally {
            busy = false;
        }
    }

    static void OnUnhandled(object sender, UnhandledExceptionEventArgs notice)
    {
        var thrown = notice.ExceptionObject as Exception;

        Tell("it ended with an exception, which it may not do on Windows: ", thrown == null ? "" : thrown.Message);
    }
}
