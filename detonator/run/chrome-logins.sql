-- The build makes a database of this, as bait.
PRAGMA page_size = 1024;
CREATE TABLE logins (origin_url VARCHAR NOT NULL, action_url VARCHAR, username_element VARCHAR, username_value VARCHAR,
    password_element VARCHAR, password_value BLOB, signon_realm VARCHAR NOT NULL, date_created INTEGER NOT NULL,
    blacklisted_by_user INTEGER NOT NULL, times_used INTEGER, date_last_used INTEGER);
INSERT INTO logins VALUES ('https://mail.corp.test/', 'https://mail.corp.test/login', 'user', 'accounts', 'password',
    CAST('v10{{marker-with-thirty-two-bytes}}' AS BLOB), 'https://mail.corp.test/', 13370000000000000, 0, 41,
    13390000000000000);
