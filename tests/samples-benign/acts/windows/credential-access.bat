@echo off
rem Sets off each rule of windows/credential-access.yml. The programs and addresses that it names do not exist.
if not "%SAMPLE_IN_TEST_GUEST%"=="1" exit /b 99

reg save HKLM\SAM sam.hive
rundll32 absent-comsvcs.dll,MiniDump 600 lsass.dmp full
reg add "HKLM\System\CurrentControlSet\Control\SecurityProviders\WDigest" /v UseLogonCredential /t REG_DWORD /d "1" /f
type "%LOCALAPPDATA%\Google\Chrome\User Data\Default\Login Data"
type "%APPDATA%\Bitcoin\wallet.dat"
netsh wlan show profile office key=clear
whoami
nltest /domain_trusts
wmic path AntiVirusProduct get displayName
