// Ways of hiding code from whoever reviews a package.

rule JavaScript_Obfuscator
{
    meta:
        description = "JavaScript whose names and strings were scrambled by an obfuscator"
        level = "medium"
    strings:
        $name = /_0x[0-9a-f]{4,6}[^0-9a-zA-Z]/
        $rotation = /\[['"]push['"]\]\(_0x[0-9a-f]{4,6}\[['"]shift['"]\]\(\)\)/
    condition:
        #name > 200 or (#name > 10 and $rotation)
}

rule JavaScript_Encoded_Code
{
    meta:
        description = "JavaScript that decodes a text and runs it"
        level = "medium"
    strings:
        $buffer = /(eval|Function|runInThisContext)\( ?(new Buffer|Buffer\.from)\([^)\n]{1,4000}(base64|hex)['"]/
        $other = /(eval|Function|runInThisContext)\( ?(atob|String\.fromCharCode|zlib\.(inflate|gunzip)Sync)\(/
    condition:
        any of them
}

rule Python_Encoded_Code
{
    meta:
        description = "Python that decodes a text and runs it"
        level = "medium"
    strings:
        $run = /(exec|eval)\( ?(compile\( ?)?((base64|zlib|lzma|bz2|gzip|marshal|codecs|bytes)\.|__import__\(['"][a-z0-9]{3,8}['"]\)\.)?(b(16|32|64|85)decode|decompress|loads|fromhex)\( ?(b?['"]|[a-z0-9]{3,8}\.(b..decode|decompress)|__import__)/
        $cipher = /exec\( ?Fernet\(/
    condition:
        any of them
}

rule Code_Pushed_Off_Screen
{
    meta:
        description = "Code after so many spaces that an editor does not show it"
        level = "medium"
    strings:
        $code = / {150};? ?(__import__|exec|eval|require)\(/
    condition:
        $code
}

rule Code_In_Invisible_Characters
{
    meta:
        description = "A long run of Unicode variation selectors, which show as nothing and can spell code"
        level = "medium"
    strings:
        $run = /(\xf3\xa0[\x84-\x87][\x80-\xbf]){40}/
    condition:
        $run
}
