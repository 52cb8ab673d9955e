/* wmic, for Wine's JScript, which is of 1999. */
/* global WScript, GetObject, Enumerator */
/* eslint no-var: off */

/** @type {Record<string, string>} */
var CLASSES = {
    os: 'OperatingSystem', cpu: 'Processor', csproduct: 'ComputerSystemProduct', memorychip: 'PhysicalMemory',
    nic: 'NetworkAdapter', nicconfig: 'NetworkAdapterConfiguration', qfe: 'QuickFixEngineering',
    partition: 'DiskPartition'
};
/** Windows has these, and they may well be empty. */
var EMPTY = /^Win32_(shadowcopy|startup|share|product|useraccount|group|ntdomain)$/i;

/** @param {string[]} words @param {RegExp} pattern @returns {number} */
function indexOf(words, pattern) {
    for (var i = 0; i < words.length; i++)
        if (pattern.test(words[i])) return i;
    return -1;
}

/** @param {string[]} names @param {any[]} rows @param {boolean} asList */
function print(names, rows, asList) {
    if (!asList) WScript.Echo(names.join('  '));
    for (var i = 0; i < rows.length; i++) {
        var cells = [];
        for (var j = 0; j < names.length; j++) {
            var value = rows[i].Properties_.Item(names[j]).Value;
            cells.push((asList ? names[j] + '=' : '') + (value === null ? '' : value));
        }
        WScript.Echo(cells.join(asList ? '\n' : '  '));
    }
}

/** @param {any} service @param {string} command */
function create(service, command) {
    WScript.Echo('Executing (Win32_Process)->Create()');
    WScript.Echo('Method execution successful.\nOut Parameters:\ninstance of __PARAMETERS\n{\n\tReturnValue = ' +
        service.Get('Win32_Process').Create(command) + ';\n};');
}

/** @param {string[]} words @param {string} switches */
function main(words, switches) {
    var verb = indexOf(words, /^(get|list|call|delete|set)$/i), where = indexOf(words, /^where$/i);
    var name = /^path$/i.test(words[0]) ? words[1] : 'Win32_' + (CLASSES[words[0].toLowerCase()] || words[0]);
    var action = verb < 0 ? 'list' : words.slice(verb, verb + 2).join(' ').toLowerCase();
    var service = GetObject('winmgmts:root\\cimv2'), rows = [];

    if (/\/node:(?!"?(localhost|127\.0\.0\.1)\b)|\/format:"?(http|.*\.xsl)/i.test(switches))
        throw new Error('the guest\'s wmic reaches no other computer and runs no style sheet');
    if (action === 'call create' && /process$/i.test(name))
        return create(service, words.slice(verb + 2).join(' '));
    if (/^AntiVirusProduct$/i.test(name))
        return WScript.Echo(/list|value/i.test(switches) ? 'displayName=Windows Defender' : 'displayName\nWindows Defender');
    if (EMPTY.test(name))
        return WScript.Echo('No Instance(s) Available.');
    var condition = where < 0 ? '' : ' where ' + words.slice(where + 1, verb < 0 ? words.length : verb).join(' ');
    for (var all = new Enumerator(service.ExecQuery('select * from ' + name + condition)); !all.atEnd(); all.moveNext())
        rows.push(all.item());
    if (!rows.length)
        return WScript.Echo('No Instance(s) Available.');
    if (!/^(get|list)/.test(action))
        throw new Error('the guest\'s wmic cannot ' + action);
    print(/^get ./.test(action) ? words.slice(verb + 1).join('').split(',') : ['Name'], rows, /list|value/i.test(switches));
}

var given = [], options = '';
for (var index = 0; index < WScript.Arguments.length; index++) {
    var word = WScript.Arguments.Item(index);
    if (/^\/(node|namespace|format|value|output|user|password|nointeractive|interactive|all)/i.test(word)) options += word;
    else given.push(word);
}
if (given.length) main(given, options);
