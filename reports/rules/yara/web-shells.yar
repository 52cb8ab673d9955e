// Pages that run what a request sends them.

rule PHP_Web_Shell
{
    meta:
        description = "A PHP page that runs what a request gives it"
        level = "high"
    strings:
        $call = /(eval|system|passthru|shell_exec|assert) ?\((base64_decode\()?\$_(GET|POST|REQUEST|COOKIE)\[/
        $php = "<?php"
    condition:
        all of them
}

rule PHP_Indirect_Web_Shell
{
    meta:
        description = "PHP that calls the function which a request names, or gives a request to the shell in backticks"
        level = "high"
    strings:
        $php = "<?"
        $named = /\$_(GET|POST|REQUEST|COOKIE)\[[^\]\n]{1,40}\] ?\( ?@?\$_(GET|POST|REQUEST|COOKIE)\[/
        $called = /(call_user_func(_array)?|array_map|register_shutdown_function) ?\( ?@?\$_(GET|POST|REQUEST|COOKIE)\[/
        $backticks = /(echo|print|=) ?`\{?\$_(GET|POST|REQUEST|COOKIE)\[[^`\n]{1,40}`/
        $body = /eval ?\( ?@?([a-z0-9_]{1,20}\( ?){0,3}file_get_contents ?\( ?['"]php:\/\/input/
    condition:
        $php and ($named or $called or $backticks or $body)
}

rule PHP_Encoded_Code
{
    meta:
        description = "PHP that decodes a text and runs it"
        level = "medium"
    strings:
        $php = "<?"
        $run = /(eval|assert) ?\( ?(['"]\?>['"] ?\. ?)?@?(base64_decode|gzinflate|gzuncompress|gzdecode|str_rot13|strrev|hex2bin) ?\(/ nocase
    condition:
        all of them
}

rule JSP_Web_Shell
{
    meta:
        description = "A Java page that runs a command, or loads a class, from a request"
        level = "high"
    strings:
        $page = "<%"
        $xml_page = "<jsp:"
        $request = /request\.get(Parameter|Header|Reader|InputStream)\(/
        $run = "getRuntime().exec("
        $build = "new ProcessBuilder("
        $load = "defineClass("
    condition:
        filesize < 100KB and ($page in (0..200) or $xml_page in (0..200)) and $request and ($run or $build or $load)
}

rule ASP_Web_Shell
{
    meta:
        description = "An ASP page that runs code or a command from a request"
        level = "high"
    strings:
        $page = "<%"
        $evaluate = /(eval|execute|executeglobal) ?\(? ?request(\.item|\.form|\.querystring)? ?[(\[]/ nocase
        $request = /Request(\.Form|\.QueryString|\.Item)?\[/
        $shell = "cmd.exe" nocase
        $start = "ProcessStartInfo"
    condition:
        filesize < 100KB and $page in (0..200) and ($evaluate or ($request and $shell and $start))
}
