package secret_test

import (
	"strings"
	"testing"

	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/values"
)

// made stands for a made-up secret in the tables below.
const made = "Cnry071Zq7xW"

func TestKeysThatNameASecret(t *testing.T) {
	for want, keys := range map[bool]string{
		true: "bindpw bindPW psk wifi.preSharedKey jwt userJwt hmac DBPASS rootpw keystorePass storepass MYSQL_PWD " +
			"GITHUB_PAT pepper gossipKey unsealKey consumer_key seedPhrase snmp.community HTTP_Passwd passcode pass2 " +
			"secretKeyBase X-Api-Key Proxy-Authorization OCP_APIM_SUBSCRIPTION_KEY RELEASE_COOKIE connString",
		false: "jwt.issuer jwt.audience cookie.name cookie.domain bypass compass proxy_pass fastcgi_pass path pattern " +
			"sortKey cacheKey publicKey seed hmac.algorithm passthrough keyspace",
	} {
		for key := range strings.FieldsSeq(keys) {
			if secret.IsSensitive(values.ParsePath(key)) != want {
				t.Errorf("%s: want %v", key, want)
			}
		}
	}
}

// Each text has § where the secret stands, and all the rest must stay readable.
func TestShapesThatGiveASecretAway(t *testing.T) {
	redactor := new(secret.Collector).Freeze()
	for _, text := range []string{
		"https://h/x?sv=1&sig=§",
		"https://h/x?X-Amz-Signature=§&a=1",
		"https://h/api?code=§",
		"https://§@github.com/o/r.git",
		"https://§:x-oauth-basic@github.com/o/r.git",
		"redis://:§@cache:6379",
		"jdbc:oracle:thin:scott/§@h:1521/x",
		"jdbc:postgresql://db/shop?user=a&password=§&ssl=true",
		"https://api.telegram.org/bot123456789:§§/send",
		"https://chat.example.com/hooks/§§§",
		"https://hc-ping.com/§",
		"Authorization=Basic §",
		"Authorization=Bearer%20§",
		"Authorization: Bearer §",
		"authorization: token §",
		"Bearer §",
		`curl -H "Authorization: Basic §" https://h`,
		`curl -H 'X-Api-Key:§' https://h`,
		"Cookie: §=§",
		"curl -u admin:§ http://h",
		"curl --user 'admin:§' http://h",
		"mysql -h db -u root -p§ shop",
		"mysql -p'§'",
		"-p§",
		"redis-cli -h cache -a § ping",
		"sh -c 'sshpass -p § ssh -p 22 h'",
		"docker login -u me \\\n  -p § registry",
		"keytool -storepass § -list",
		"java -Ddb.password=§ -jar a.jar",
		`["--password", "§"]`,
		"CREATE USER a WITH PASSWORD '§';",
		"create role a login encrypted password '§';",
		"ALTER USER 'a'@'%' IDENTIFIED WITH mysql_native_password BY '§';",
		"CREATE USER a IDENTIFIED BY §;",
		"CREATE LOGIN a WITH PASSWORD = '§';",
		"[OUTPUT]\n    HTTP_Passwd §\n    Port 9200\n",
		"location / {\n  auth_secret §;\n}\n",
		"output { elasticsearch { password => \"§\" } }",
		"define('DB_PASSWORD', '§');",
		"$config['api_key'] = '§';",
		`{\"password\":\"§\"}`,
		"password:§",
		"machine h login me password §",
		"db:5432:shop:app:§",
		"\"app\" \"§\"\n",
		"user app on >§ ~* +@all",
		"stats auth admin:§",
		"admin:$apr1$§§",
		"ghp_§§",
		"see glpat-§§ there",
		"hvs.§§",
		"v1.0-§§§",
		"AIza§§§",
	} {
		want := strings.ReplaceAll(text, "§=§", "§")
		for strings.Contains(want, "§§") {
			want = strings.ReplaceAll(want, "§§", "§")
		}
		want = strings.ReplaceAll(want, "§", secret.Mask)
		if got := redactor.Data(strings.ReplaceAll(text, "§", made)); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestTextThatOnlyLooksSecret(t *testing.T) {
	redactor := new(secret.Collector).Freeze()
	for _, text := range []string{
		"ssh://git@github.com/o/r.git",
		"postgres://app@db/shop",
		"ghcr.io/external-secrets/external-secrets:v0.9.0",
		"vault-token:1.2.3",
		"secrets:8200",
		`rate(requests{code=~"5.."}[5m])`,
		`{"expr":"rate(requests{code=~\"4..\"}[$__rate_interval])","legendFormat":"4xx"}`,
		"secret://db/url",
		"arn:aws:secretsmanager:eu-west-1:123456789012:secret:db",
		"docker run -u 1000:1000 -p 8080:80 app",
		"mkdir -p /data && ssh -p 2222 host",
		"docker login --password-stdin registry",
		"-port=8080",
		"-profile",
		"curl -u $USER:$PASSWORD https://h",
		"mysql -p$MYSQL_ROOT_PASSWORD -e 'select 1'",
		"run --token $(cat /run/token) --password {{ .Values.password }}",
		"Bearer authentication is off",
		"Basic information about the service",
		"Authorization: Bearer ${TOKEN}",
		"npm_config_registry_mirror_of_the_company",
		"ASIA_PACIFIC_SOUTHEAST",
		"the secret 'db' is missing",
		"One line.\nPassword rules apply to all users.\n",
		"if password == other\nend\n",
		"location / {\n  proxy_pass http://app;\n}\n",
		"2001:db8:85a3:0:0:8a2e:370:7334",
		"sha256:9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08",
	} {
		if got := redactor.Data(text); got != text {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestArgumentsInAList(t *testing.T) {
	redactor := new(secret.Collector).Freeze()
	for line, want := range map[string]string{
		"--password § --token=§ -p§ --requirepass §": "011101",
		"redis-cli -a § -p 6379":                     "00100",
		"mysql -proot -u root":                       "0100",
		"curl -u admin:§":                            "001",
		"--password --verbose":                       "00",
	} {
		var list []any
		for word := range strings.FieldsSeq(strings.ReplaceAll(line, "§", made)) {
			list = append(list, word)
		}
		masked, _ := redactor.Value(values.Path{"args"}, list)
		got := ""
		for _, item := range masked.([]any) {
			got += map[bool]string{false: "0", true: "1"}[secret.Hidden(item)]
		}
		if got != want {
			t.Errorf("%s gives %v", line, masked)
		}
	}
}
