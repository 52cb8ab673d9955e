// Rules that every scan uses. `level` sets the verdict's score; see docs/verdicts.md.

rule Packed_With_UPX
{
    meta:
        description = "An ELF program packed with UPX, which hides its contents from a scan"
        level = "low"
    strings:
        $mark = "UPX!"
    condition:
        uint32be(0) == 0x7f454c46 and $mark in (0..1024)
}

rule Mining_Pool_Address
{
    meta:
        description = "Holds the address of a cryptocurrency mining pool"
        level = "medium"
    strings:
        $address = /stratum\+(tcp|ssl|tls):\/\/[a-z0-9][a-z0-9.-]{2,200}:[0-9]{2,5}/ nocase
    condition:
        $address
}

rule Miner_Configuration
{
    meta:
        description = "Holds a cryptocurrency miner's list of pools"
        level = "medium"
        family = "CoinMiner"
    strings:
        $pools = /"pools"\s{0,20}:\s{0,20}\[\s{0,40}\{[^\]]{0,400}"url"\s{0,20}:/
        $user = /"user"\s{0,20}:/
    condition:
        all of them
}

rule XOR_String_Table
{
    meta:
        description = "Hides URLs, paths or commands by XOR with one byte"
        level = "medium"
    strings:
        $ = "http://" xor(1-255)
        $ = "https://" xor(1-255)
        $ = "/bin/busybox" xor(1-255)
        $ = "/bin/sh" xor(1-255)
        $ = "/proc/" xor(1-255)
        $ = "/dev/watchdog" xor(1-255)
        $ = "User-Agent" xor(1-31)
    condition:
        2 of them
}

rule Reverse_Shell_Command
{
    meta:
        description = "Holds a command that gives a remote host a shell"
        level = "high"
    strings:
        $bash = /sh +-i +(>&|&>) *\/dev\/(tcp|udp)\//
        $netcat = /\b(nc|ncat|netcat) [^\n]{0,80}-e +(\/usr)?\/bin\/(ba|da)?sh/
    condition:
        any of them
}

rule Miner_Program
{
    meta:
        description = "Has the options and algorithms of a cryptocurrency miner"
        level = "high"
        family = "CoinMiner"
    strings:
        $ = "donate-level"
        $ = "randomx" nocase
        $ = "cryptonight" nocase
        $ = "mining.submit"
        $ = "nicehash" nocase
    condition:
        3 of them
}

rule Device_Worm_Strings
{
    meta:
        description = "Has the default passwords and probes of a worm for small devices"
        level = "high"
    strings:
        $password_1 = "xc3511"
        $password_2 = "vizxv"
        $password_3 = "juantech"
        $password_4 = "7ujMko0"
        $probe_1 = "/bin/busybox"
        $probe_2 = "applet not found"
    condition:
        2 of ($password_*) and any of ($probe_*)
}

rule Hiding_Library
{
    meta:
        description = "An ELF file that wraps readdir and names ld.so.preload, as userland rootkits do"
        level = "high"
    strings:
        $ = "ld.so.preload"
        $ = "dlsym"
        $ = "readdir"
    condition:
        // A memory dump has no name, and holds the loader's own strings.
        uint32be(0) == 0x7f454c46 and filesize < 500KB and all of them and filename != ""
}

rule EICAR_Test_File
{
    meta:
        description = "The harmless file with which scanners are tested"
        level = "high"
    strings:
        $mark = "$EICAR-STANDARD-ANTIVIRUS-TEST-FILE!$"
    condition:
        filesize <= 128 and $mark at 27
}
