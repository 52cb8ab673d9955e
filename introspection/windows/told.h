/*
 * What our Windows programs tell the agent. Each writes one line to Linux's standard error, where a hook
 * takes it: TOLD_MARK, one of the words below, the address and length of some bytes in hexadecimal, and a
 * name. A sample can write such lines too, so they never clear it.
 */
#pragma once

#define TOLD_MARK "@told "
#define TOLD_SCRIPT "script"     /* UTF-16; the name is the language */
#define TOLD_ASSEMBLY "assembly" /* a .NET assembly that is loaded from memory */
#define TOLD_METHOD "method"     /* UTF-16: a call that PowerShell makes to .NET */
#define TOLD_GAP "gap"           /* the name is a clause that says where the guest fell short of Windows */
#define TOLD_PRESSED "pressed"   /* the name is the label of a button that the user pressed */

/* The agent writes one of these letters to this pipe, and the user acts. */
#define USER_PIPE "/run/screen/user"
#define USER_PROGRAM "ctfmon.exe"
#define USER_MOVES 'm'
#define USER_PRESSES 'p'
#define USER_TRUSTS 't' /* the run's certificate authority */

/* One program stands for many tools. The agent writes the tool's name here, over the text of its DOS stub. */
#define TRUE_NAME_OFFSET 0x4e

/* A .NET program of 32 bits starts this one, with its own path in this variable. */
#define DOTNET_HOST "C:\\windows\\Microsoft.NET\\dotnet.exe"
#define DOTNET_PROGRAM "DOTNET_PROGRAM"
