// The names of the tactics and techniques that our rules use. They are from MITRE ATT&CK®, © The MITRE Corporation.

/**
 * Each tactic's name, and the numbers of its techniques.
 * @type {Map<string, string[]>}
 */
export const TACTICS = new Map(Object.entries({
  "reconnaissance": ["Reconnaissance", "1595"],
  "initial-access": ["Initial Access", "1078 1190"],
  "execution": ["Execution", "1047 1053 1059 1204 1569 1610"],
  "persistence": ["Persistence", "1037 1053 1078 1098 1136 1137 1197 1505 1542 1543 1546 1547 1554 1556 1574"],
  "privilege-escalation": ["Privilege Escalation", "1037 1053 1055 1068 1078 1098 1543 1546 1547 1548 1574 1611"],
  "defense-evasion": [
    "Defense Evasion",
    "1014 1027 1036 1055 1070 1078 1112 1140 1197 1218 1222 1497 1542 1548 1553 1556 1562 1564 1574 1610 1620 1622",
  ],
  "credential-access": ["Credential Access", "1003 1040 1056 1110 1528 1539 1552 1555 1556"],
  "discovery": [
    "Discovery", "1007 1016 1018 1033 1040 1046 1049 1057 1069 1082 1083 1087 1201 1482 1497 1518 1613 1622 1654",
  ],
  "lateral-movement": ["Lateral Movement", "1021"],
  "collection": ["Collection", "1005 1056 1113 1115 1119 1560"],
  "command-and-control": ["Command and Control", "1071 1090 1095 1102 1105 1568 1571 1572"],
  "exfiltration": ["Exfiltration", "1020 1041 1048 1567"],
  "impact": ["Impact", "1485 1486 1489 1490 1491 1496 1498 1529 1531 1561 1565 1657"],
}));

/** @type {Record<string, string>} */
const TECHNIQUES = {
  T1003: "OS Credential Dumping", T1005: "Data from Local System", T1007: "System Service Discovery", T1014: "Rootkit",
  T1016: "System Network Configuration Discovery", T1018: "Remote System Discovery", T1020: "Automated Exfiltration",
  T1021: "Remote Services", T1027: "Obfuscated Files or Information", T1033: "System Owner/User Discovery",
  T1036: "Masquerading", T1037: "Boot or Logon Initialization Scripts", T1040: "Network Sniffing",
  T1041: "Exfiltration Over C2 Channel", T1046: "Network Service Discovery",
 T1047: "Windows Management Instrumentation",
  T1048: "Exfiltration Over Alternative Protocol", T1049: "System Network Connections Discovery",
  T1053: "Scheduled Task/Job", T1055: "Process Injection", T1056: "Input Capture", T1057: "Process Discovery",
  T1059: "Command and Scripting Interpreter", T1068: "Exploitation for Privilege Escalation",
  T1069: "Permission Groups Discovery", T1070: "Indicator Removal", T1071: "Application Layer Protocol",
  T1078: "Valid Accounts", T1082: "System Information Discovery", T1083: "File and Directory Discovery",
  T1087: "Account Discovery", T1090: "Proxy", T1095: "Non-Application Layer Protocol", T1098: "Account Manipulation",
  T1102: "Web Service", T1105: "Ingress Tool Transfer", T1110: "Brute Force", T1113: "Screen Capture",
 T1112: "Modify Registry",
  T1115: "Clipboard Data", T1119: "Automated Collection", T1136: "Create Account",
 T1137: "Office Application Startup",
  T1140: "Deobfuscate/Decode Files or Information", T1190: "Exploit Public-Facing Application",
 T1197: "BITS Jobs",
  T1201: "Password Policy Discovery", T1204: "User Execution", T1218: "System Binary Proxy Execution",
  T1222: "File and Directory Permissions Modification", T1485: "Data Destruction", T1486: "Data Encrypted for Impact",
  T1482: "Domain Trust Discovery",
  T1489: "Service Stop", T1490: "Inhibit System Recovery", T1491: "Defacement", T1496: "Resource Hijacking",
  T1497: "Virtualization/Sandbox Evasion", T1498: "Network Denial of Service", T1505: "Server Software Component",
  T1518: "Software Discovery", T1528: "Steal Application Access Token", T1529: "System Shutdown/Reboot",
  T1531: "Account Access Removal", T1539: "Steal Web Session Cookie", T1542: "Pre-OS Boot",
  T1543: "Create or Modify System Process", T1546: "Event Triggered Execution",
  T1547: "Boot or Logon Autostart Execution", T1548: "Abuse Elevation Control Mechanism",
  T1552: "Unsecured Credentials", T1553: "Subvert Trust Controls", T1554: "Compromise Host Software Binary",
  T1555: "Credentials from Password Stores", T1556: "Modify Authentication Process", T1560: "Archive Collected Data",
  T1561: "Disk Wipe", T1562: "Impair Defenses", T1564: "Hide Artifacts", T1565: "Data Manipulation",
  T1567: "Exfiltration Over Web Service", T1568: "Dynamic Resolution", T1569: "System Services",
  T1571: "Non-Standard Port", T1572: "Protocol Tunneling", T1574: "Hijack Execution Flow", T1595: "Active Scanning",
  T1610: "Deploy Container", T1611: "Escape to Host", T1613: "Container and Resource Discovery",
  T1620: "Reflective Code Loading", T1622: "Debugger Evasion", T1654: "Log Enumeration", T1657: "Financial Theft",
};

/**
 * A sub-technique goes by its parent's name.
 * @param {string} technique
 * @returns {string | undefined}
 */
export function techniqueName(technique) {
  return TECHNIQUES[technique.slice(0, 5)];
}

/**
 * Those of a rule's tactics that the technique belongs to. One that is not known here stands under them all.
 * @param {string} technique
 * @param {string[]} tagged
 */
export function tacticsOf(technique, tagged) {
  const homes = [...TACTICS].filter(([, [, numbers]]) => numbers.includes(technique.slice(1, 5))).map(([key]) => key);
  const shared = homes.filter((tactic) => tagged.includes(tactic));
  return [shared, homes.slice(0, 1), tagged].find((tactics) => tactics.length) ?? ["other"];
}
