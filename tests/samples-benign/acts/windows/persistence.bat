@echo off
rem Sets off each rule of windows/persistence.yml. The programs and addresses that it names do not exist.
if not "%SAMPLE_IN_TEST_GUEST%"=="1" exit /b 99

reg add "HKCU\Software\Microsoft\Windows\CurrentVersion\Run" /v Updater /d "%TEMP%\updater.exe" /f
echo rem>"%APPDATA%\Microsoft\Windows\Start Menu\Programs\StartUp\updater.bat"
sc create Updater binPath= "%TEMP%\updater.exe" start= auto
reg add "HKLM\System\CurrentControlSet\Services\Updater\Parameters" /v ServiceDll /d "C:\updater.dll" /f
schtasks /create /tn Updater /sc minute /tr "%TEMP%\updater.exe"
echo rem>C:\windows\Tasks\updater.job
reg add "HKCU\Software\Microsoft\Windows NT\CurrentVersion\Winlogon" /v Shell /d "explorer.exe,C:\updater.exe" /f
reg add "HKLM\Software\Microsoft\Windows NT\CurrentVersion\Image File Execution Options\sethc.exe" /v Debugger /d "C:\updater.exe" /f
reg add "HKLM\Software\Microsoft\Windows NT\CurrentVersion\Windows" /v AppInit_DLLs /d "C:\updater.dll" /f
reg add "HKCU\Environment" /v UserInitMprLogonScript /d "C:\updater.bat" /f
reg add "HKLM\Software\Microsoft\Active Setup\Installed Components\Updater" /v StubPath /d "C:\updater.exe" /f
reg add "HKCU\Software\Classes\CLSID\{00000000-0000-0000-0000-0000000000aa}\InprocServer32" /ve /d "C:\updater.dll" /f
reg add "HKCU\Control Panel\Desktop" /v SCRNSAVE.EXE /d "C:\updater.scr" /f
mkdir "%APPDATA%\Microsoft\Excel\XLSTART"
echo rem>"%APPDATA%\Microsoft\Excel\XLSTART\updater.xlam"
net user helper not-a-password /add
net localgroup administrators helper /add
reg add "HKLM\System\CurrentControlSet\Control\Terminal Server" /v fDenyTSConnections /t REG_DWORD /d "0" /f
