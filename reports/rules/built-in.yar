// Rules that every scan uses. `level` sets the verdict's score; see docs/reports.md.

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
