@{
    RootModule = 'Windows51.psm1'
    ModuleVersion = '5.1'
    CompatiblePSEditions = 'Core'
    CmdletsToExport = @()
    AliasesToExport = 'gwmi', 'gcim', 'iwmi', 'rwmi', 'wget', 'Get-CimInstance', 'Remove-CimInstance',
        'Set-MpPreference', 'Remove-MpPreference', 'Invoke-CimMethod'
    FunctionsToExport = 'Get-WmiObject', 'Invoke-WmiMethod', 'Remove-WmiObject', 'Start-BitsTransfer',
        'Add-MpPreference', 'Get-MpPreference', 'Get-MpComputerStatus', 'New-ScheduledTaskAction',
        'New-ScheduledTaskTrigger', 'New-ScheduledTaskSettingsSet', 'New-ScheduledTaskPrincipal', 'New-ScheduledTask',
        'Register-ScheduledTask', 'Start-ScheduledTask', 'Get-ScheduledTask', 'Unregister-ScheduledTask',
        'Resolve-DnsName', 'Test-NetConnection', 'Get-NetIPAddress', 'Get-NetAdapter', 'Get-LocalUser',
        'Get-LocalGroupMember'
}
