# The commands of Windows PowerShell 5.1 and of Windows 10 that scripts lean on, and PowerShell 7 lacks.

$Tasks = 'C:\windows\system32\Tasks'
$Defender = 'HKEY_LOCAL_MACHINE\SOFTWARE\Microsoft\Windows Defender'

function Write-Gap([string]$Clause) {
    # StartupHook.cs reports it as it is thrown.
    throw [PlatformNotSupportedException]::new($Clause)
}

# .NET's own classes for WMI need the .NET Framework, so Wine's objects for scripts are used.
function Invoke-Member($Object, [string]$Name) {
    , [__ComObject].InvokeMember($Name, 'InvokeMethod, GetProperty', $null, $Object, [object[]]@($args | ForEach-Object { $_.psobject.BaseObject }))
}

function ConvertFrom-Mof([string]$Text) {
    $row = [ordered]@{}
    foreach ($line in [regex]::Matches($Text, '(?m)^\t(\w+) = (.*);')) {
        $value = $line.Groups[2].Value
        $row[$line.Groups[1].Value] = if ($value -in 'TRUE', 'FALSE') { $value -eq 'TRUE' }
            elseif ($value -match '^"?(0|[1-9]\d{0,17})"?$') { [long]$Matches[1] } else { $value.Trim('"') }
    }
    [pscustomobject]$row
}

function Get-ProcessClass([string]$Class) {
    if ($Class -ne 'Win32_Process') { Write-Gap "the WMI class $Class" }
    [pscustomobject]@{Name = $Class} | Add-Member -PassThru ScriptMethod Create {
        $null = $args[0] -match '^\s*(?:"(?<program>[^"]*)"|(?<program>\S+))\s*(?<rest>.*)'
        [pscustomobject]@{ReturnValue = 0; ProcessId = [Diagnostics.Process]::Start($Matches.program, $Matches.rest).Id}
    }
}

function Get-WmiObject {
    [CmdletBinding()]
    param([Parameter(Position = 0)][Alias('ClassName')][string]$Class, [Parameter(Position = 1)][string[]]$Property,
        [string]$Filter, [string]$Query, [string]$Namespace = 'root\cimv2', [string[]]$ComputerName, [switch]$List)

    if ($ComputerName | Where-Object { $_ -notin '.', 'localhost', $env:COMPUTERNAME }) { Write-Gap 'WMI on another computer' }
    if ($List) { return Get-ProcessClass $Class }
    if (-not $Query) { $Query = "select * from $Class" + $(if ($Filter) { " where $Filter" }) }
    if ($Query -match 'AntiVirusProduct') {
        return [pscustomobject]@{displayName = 'Windows Defender'; productState = 397568; pathToSignedProductExe = 'windowsdefender://'}
    }
    if ($Query -match 'Win32_(ShadowCopy|StartupCommand|Share|Product)\b') { return }
    $service = Invoke-Member (New-Object -ComObject WbemScripting.SWbemLocator) ConnectServer '.' $Namespace.Replace('/', '\')
    $rows = Invoke-Member $service ExecQuery $Query
    $found = for ($i = 0; $i -lt (Invoke-Member $rows Count); $i++) {
        ConvertFrom-Mof (Invoke-Member (Invoke-Member $rows ItemIndex $i) GetObjectText_ 0)
    }
    if (-not $found -and $Query -notmatch '\swhere\s') { Write-Gap "WMI has no answer to $Query" }
    $found
}

function Invoke-WmiMethod {
    [CmdletBinding()]
    param([Parameter(Position = 0)][Alias('ClassName', 'Path')][string]$Class,
        [Parameter(Position = 1)][Alias('MethodName')][string]$Name,
        [Parameter(Position = 2)][Alias('Arguments')]$ArgumentList, [string]$Namespace)

    if ($Class -ne 'Win32_Process' -or $Name -ne 'Create') { Write-Gap "the WMI method $Class.$Name" }
    (Get-ProcessClass $Class).Create($(if ($ArgumentList -is [hashtable]) { $ArgumentList.CommandLine } else { @($ArgumentList)[0] }))
}

function Remove-WmiObject {
    process { if ($_) { Write-Gap 'removing a WMI object' } }
}

function Start-BitsTransfer {
    [CmdletBinding()]
    param([Parameter(Position = 0)][string[]]$Source, [Parameter(Position = 1)][string[]]$Destination = '.',
        [string]$Priority, [string]$DisplayName, [string]$Description, [switch]$Asynchronous)

    for ($i = 0; $i -lt $Source.Count; $i++) {
        Invoke-WebRequest -Uri $Source[$i] -OutFile $Destination[$i % $Destination.Count] -UserAgent 'Microsoft BITS/7.8'
    }
}

# There is no Defender, so its settings are only stored where it keeps them.
function Add-MpPreference {
    $name = ''
    foreach ($word in $args) {
        if ($word -is [string] -and $word -match '^-(\w+):?$') { $name = $Matches[1]; continue }
        foreach ($value in $word) {
            if ($name -match '^Exclusion(Path|Extension|Process)') {
                [Microsoft.Win32.Registry]::SetValue("$Defender\Exclusions\$($Matches[1] -replace 'ss$', 'sse')s", "$value", 0)
            } elseif ($name -notin '', 'ErrorAction', 'ea') {
                [Microsoft.Win32.Registry]::SetValue("$Defender\Real-Time Protection", $name, [int]("$value" -in 'True', '1'))
            }
        }
    }
}

function Get-MpPreference { [pscustomobject]@{DisableRealtimeMonitoring = $false; ExclusionPath = $null} }

function Get-MpComputerStatus {
    [pscustomobject]@{AntivirusEnabled = $true; RealTimeProtectionEnabled = $true; IsTamperProtected = $false}
}

function New-ScheduledTaskAction([string]$Execute, [string]$Argument, [string]$WorkingDirectory) {
    $escape = [Security.SecurityElement]::Escape
    "<Exec><Command>$($escape.Invoke($Execute))</Command><Arguments>$($escape.Invoke($Argument))</Arguments></Exec>"
}

function New-ScheduledTaskTrigger([datetime]$At = (Get-Date), [switch]$Once, [switch]$Daily, [switch]$Weekly,
    [switch]$AtLogOn, [switch]$AtStartup, [timespan]$RepetitionInterval = 0) {
    if ($AtLogOn) { return '<LogonTrigger/>' }
    if ($AtStartup) { return '<BootTrigger/>' }
    $minutes = if ($Daily) { 1440 } elseif ($Weekly) { 10080 } else { [int]$RepetitionInterval.TotalMinutes }
    "<TimeTrigger><StartBoundary>$($At.ToString('s'))</StartBoundary>" +
    $(if ($minutes) { "<Repetition><Interval>PT${minutes}M</Interval></Repetition>" }) + '</TimeTrigger>'
}

function New-ScheduledTaskSettingsSet { '' }

function New-ScheduledTaskPrincipal { '' }

function New-ScheduledTask([string[]]$Action, [string[]]$Trigger) {
    "<Task version=`"1.2`"><Triggers>$Trigger</Triggers><Actions>$Action</Actions></Task>"
}

function Register-ScheduledTask([string]$TaskName, [string[]]$Action, [string[]]$Trigger, [string]$TaskPath,
    [Alias('Xml')][string]$InputObject) {
    if (-not $InputObject) { $InputObject = if ($Action) { New-ScheduledTask $Action $Trigger } else { "$input" } }
    $null = [IO.Directory]::CreateDirectory("$Tasks\$TaskPath")
    [IO.File]::WriteAllText("$Tasks\$TaskPath\$TaskName", $InputObject, [Text.Encoding]::Unicode)
    [pscustomobject]@{TaskName = $TaskName; State = 'Ready'}
}

function Start-ScheduledTask([string]$TaskName, [string]$TaskPath) { $null = schtasks.exe /run /tn "$TaskPath\$TaskName" }

function Get-ScheduledTask([string]$TaskName = '*') {
    Get-ChildItem $Tasks -Recurse -File -Filter $TaskName -ErrorAction Ignore |
        ForEach-Object { [pscustomobject]@{TaskName = $_.Name; State = 'Ready'} }
}

function Unregister-ScheduledTask([string]$TaskName) {
    if ($TaskName) { Get-ChildItem $Tasks -Recurse -File -Filter $TaskName -ErrorAction Ignore | Remove-Item }
}

function Resolve-DnsName([string]$Name, [string]$Type = 'A') {
    $addresses = [Net.Dns]::GetHostAddresses($Name)
    if ($Type -ne 'A') { Write-Gap "DNS records of the type $Type" }
    $addresses | ForEach-Object { [pscustomobject]@{Name = $Name; Type = 'A'; IPAddress = "$_"} }
}

function Test-NetConnection([string]$ComputerName, [int]$Port = 80, [string]$InformationLevel) {
    $reached = try { [Net.Sockets.TcpClient]::new($ComputerName, $Port).Dispose(); $true } catch { $false }
    if ($InformationLevel -eq 'Quiet') { return $reached }
    [pscustomobject]@{ComputerName = $ComputerName; PingSucceeded = $reached; TcpTestSucceeded = $reached}
}

function Get-NetIPAddress { [pscustomobject]@{IPAddress = '10.24.0.17'; InterfaceAlias = 'Ethernet'; AddressFamily = 'IPv4'} }

function Get-NetAdapter { [pscustomobject]@{Name = 'Ethernet'; Status = 'Up'; MacAddress = 'FA-16-3E-4B-7C-21'} }

function Get-LocalUser {
    'Administrator', 'Guest', $env:USERNAME | ForEach-Object { [pscustomobject]@{Name = $_; Enabled = $_ -eq $env:USERNAME} }
}

function Get-LocalGroupMember { [pscustomobject]@{Name = "$env:COMPUTERNAME\$env:USERNAME"; ObjectClass = 'User'} }

$aliases = @{gwmi = 'Get-WmiObject'; gcim = 'Get-WmiObject'; 'Get-CimInstance' = 'Get-WmiObject'
    iwmi = 'Invoke-WmiMethod'; 'Invoke-CimMethod' = 'Invoke-WmiMethod'; rwmi = 'Remove-WmiObject'
    'Remove-CimInstance' = 'Remove-WmiObject'; wget = 'Invoke-WebRequest'; 'Set-MpPreference' = 'Add-MpPreference'
    'Remove-MpPreference' = 'Get-MpPreference'}
foreach ($name in $aliases.Keys) { Set-Alias $name $aliases[$name] }
