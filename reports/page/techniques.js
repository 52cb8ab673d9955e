// The names of the tactics and techniques that our rules use. They are from MITRE ATT&CK®, © The MITRE Corporation.

/** @type {Record<string, string>} */
export const TACTICS = {
  "initial-access": "Initial Access", "execution": "Execution", "persistence": "Persistence",
  "privilege-escalation": "Privilege Escalation", "defense-evasion": "Defense Evasion",
  "credential-access": "Credential Access", "discovery": "Discovery", "lateral-movement": "Lateral Movement",
  "collection": "Collection", "command-and-control": "Command and Control", "exfiltration": "Exfiltration",
  "impact": "Impact",
};

/** @type {Record<string, string>} */
const TECHNIQUES = {
  T1003: "OS Credential Dumping", T1005: "Data from Local System", T1007: "System Service Discovery", T1014: "Rootkit",
  T1016: "System Network Configuration Discovery", T1018: "Remote System Discovery", T1020: "Automated Exfiltration",
  T1021: "Remote Services", T1027: "Obfuscated Files or Information", T1033: "System Owner/User Discovery",
  T1036: "Masquerading", T1037: "Boot or Logon Initialization Scripts", T1040: "Network Sniffing",
  T1041: "Exfiltration Over C2 Channel", T1046: "Network Service Discovery",
  T1048: "Exfiltration Over Alternative Protocol", T1049: "System Network Connections Discovery",
  T1053: "Scheduled Task/Job", T1055: "Process Injection", T1056: "Input Capture", T1057: "Process Discovery",
  T1059: "Command and Scripting Interpreter", T1068: "Exploitation for Privilege Escalation",
  T1069: "Permission Groups Discovery", T1070: "Indicator Removal", T1071: "Application Layer Protocol",
  T1078: "Valid Accounts", T1082: "System Information Discovery", T1083: "File and Directory Discovery",
  T1087: "Account Discovery", T1090: "Proxy", T1095: "Non-Application Layer Protocol", T1098: "Account Manipulation",
  T1102: "Web Service", T1105: "Ingress Tool Transfer", T1110: "Brute Force", T1113: "Screen Capture",
  T1115: "Clipboard Data", T1119: "Automated Collection", T1136: "Create Account",
  T1140: "Deobfuscate/Decode Files or Information", T1190: "Exploit Public-Facing Application",
  T1201: "Password Policy Discovery", T1204: "User Execution", T1218: "System Binary Proxy Execution",
  T1222: "File and Directory Permissions Modification", T1485: "Data Destruction", T1486: "Data Encrypted for Impact",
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
