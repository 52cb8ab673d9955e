apt update
apt upgrade
df -h
systemctl status ssh
nano /etc/ssh/sshd_config
systemctl restart ssh
journalctl -u ssh --since yesterday
crontab -l
free -m
ss -tlnp
exit
