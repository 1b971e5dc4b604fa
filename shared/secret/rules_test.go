package secret_test

import (
	"encoding/base64"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"kustz-valtrace/shared/secret"
	"kustz-valtrace/shared/source"
	"kustz-valtrace/shared/values"
)

func TestSensitiveKeys(t *testing.T) {
	for want, keys := range map[bool]string{
		true: "password adminPassword db.PGPASSWORD apiKey api_key AWS_SECRET_ACCESS_KEY tokens.ci auth basicAuth clientSecret " +
			"credentials.user secrets.anything stringData.x tls.privateKey sentry.dsn slack_api_url connectionString erlangCookie secureJsonData.header",
		false: "existingSecret auth.existingSecretPasswordKey secretName imagePullSecrets tokenPath auth.username passwordKey " +
			"secrets.annotations.team secretKeyRef.key topologyKey passthrough tokenTTL keyboard image.tag",
	} {
		for key := range strings.FieldsSeq(keys) {
			if secret.IsSensitive(values.ParsePath(key)) != want {
				t.Errorf("%s: want %v", key, want)
			}
		}
	}
}

func TestWhatASecretsKeyLeavesReadable(t *testing.T) {
	redactor := new(secret.Collector).Freeze()
	for text, want := range map[string]bool{
		"no": false, "$(DB_LOGIN)": false, "${DB_LOGIN}": false, "{{ .Values.db | quote }}": false, "/run/secrets/db": false,
		"4096": true, "30s": true, "${DB_LOGIN:=pine}": true, `{{ .Values.db | default "pine" }}`: true, "{{pine}}": true,
	} {
		if _, hidden := redactor.Value(values.Path{"password"}, text); hidden != want {
			t.Errorf("%s: want hidden %v", text, want)
		}
	}
}

func TestSecretsInsideText(t *testing.T) {
	for text, want := range map[string]string{
		"postgres://me:p@ss@db:5432/app":                        "postgres://me:<masked>@db:5432/app",
		"https://host:8080/a@b":                                 "https://host:8080/a@b",
		"run --token abc --port 80":                             "run --token <masked> --port 80",
		"Server=db;Password=abc;Pooling=true":                   "Server=db;Password=<masked>;Pooling=true",
		`{"user":"me","password":"a \" b"}`:                     `{"user":"me","password":"<masked>"}`,
		"user = me\npassword = two words\n":                     "user = me\npassword = <masked>\n",
		"password: |\n  one\n  two\nuser: me\n":                 "password: |\n<masked>\nuser: me\n",
		"- name: DB_PASSWORD\n  value: abc\n":                   "- name: DB_PASSWORD\n  value: <masked>\n",
		"root:a@b@tcp(db:3306)/x":                               "root:<masked>@tcp(db:3306)/x",
		"port 6379\nrequirepass abc\n":                          "port 6379\nrequirepass <masked>\n",
		"<db><user>me</user><password>abc</password></db>":      "<db><user>me</user><password><masked></password></db>",
		`<add key="password" value="abc"/>`:                     `<add key="password" value="<masked>"/>`,
		"https://hooks.slack.com/services/T0/B0/abcdefgh x":     "https://hooks.slack.com/<masked> x",
		"credentials:\n  github: 'abc'\n  name: ci\nport: 80\n": "credentials:\n  github: '<masked>'\n  name: ci\nport: 80\n",
		"apiKeys:\n- abc\nhosts:\n- db\n":                       "apiKeys:\n- <masked>\nhosts:\n- db\n",
		"password:\n  abc\nuser: me\n":                          "password:\n  <masked>\nuser: me\n",
		"[secrets]\nstripe = abc\n[log]\nlevel = info\n":        "[secrets]\nstripe = <masked>\n[log]\nlevel = info\n",
		"password=${PASSWORD} token={{ .Values.t }}":            "password=${PASSWORD} token={{ .Values.t }}",
	} {
		if got, _ := new(secret.Collector).Freeze().Value(values.Path{"config"}, text); fmt.Sprint(got) != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestLearnedSecretsAreMaskedAnywhere(t *testing.T) {
	const letters = "abcXYZ019 -_/+=.$é"
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 0))
		word := func(length int) string {
			var text []rune
			for range length {
				text = append(text, []rune(letters)[r.IntN(len([]rune(letters)))])
			}
			return string(text)
		}
		password := "<" + word(6+r.IntN(20)) + ">"
		var collector secret.Collector
		collector.Learn(values.Path{"db"}, map[string]any{"password": password})
		plain := word(r.IntN(7)) + password + word(r.IntN(7))
		for _, form := range []string{plain, base64.StdEncoding.EncodeToString([]byte(plain))} {
			inValue, _ := collector.Freeze().Value(values.Path{"innocent"}, "got: "+form)
			for _, got := range []string{collector.Freeze().Text("got: " + form), fmt.Sprint(inValue)} {
				if strings.Contains(got, form) || strings.Contains(got, password) || !strings.HasPrefix(got, "got: ") {
					t.Fatalf("seed %d: %q in %q gives %q", seed, password, form, got)
				}
			}
		}
	}
}

func TestShortSecretsDoNotMaskOtherWords(t *testing.T) {
	var collector secret.Collector
	collector.Learn(nil, map[string]any{"password": "pine", "auth": "false", "token": "ab", "file": "secrets:\n  job: prometheus\n"})
	if got := collector.Freeze().Text("alpine pine false ab prometheus"); got != "alpine <masked> false ab prometheus" {
		t.Error(got)
	}
}

func TestExcerptsOfFilesThatWereNeverRead(t *testing.T) {
	for text, want := range map[string]string{
		"db:\n  password: \"abc":                "  password: <masked>",
		"credentials:\n  # note\n  user: abc":   "  user: <masked>",
		"password: |\n  abc":                    "  <masked>",
		"env:\n- name: API_TOKEN\n  value: abc": "  value: <masked>",
		"db: {user: me, password: abc":          "db: {user: me, password: <masked>",
		"kind: Secret\ndata:\n  x: abc":         "  x: <masked>",
		"kind: ExternalSecret\ndata:\n- x: abc": "- x: abc",
		"refs: {A: secret://db/url}":            "refs: {A: secret://db/url}",
		"image:\n  tag: abc":                    "  tag: abc",
	} {
		file := &source.File{Data: []byte(text)}
		if got, _ := new(secret.Collector).Freeze().Line(file, len(file.Lines()), true); got != want {
			t.Errorf("%q gives %q", text, got)
		}
	}
}

func TestSecretsThatOnlyTheirNeighboursGiveAway(t *testing.T) {
	var collector secret.Collector
	collector.Learn(nil, tree{"api": tree{"key": "a"}, "tls": tree{"key": "tls.key"}, "env": []any{tree{"name": "TOKEN", "value": "b"}, tree{"name": "MODE", "value": "c"}}})
	for _, one := range []struct {
		key, value string
		hidden     bool
	}{{"api.key", "a", true}, {"tls.key", "tls.key", false}, {"env.value", "b", true}, {"env.value", "c", false}} {
		if _, hidden := collector.Freeze().Value(values.ParsePath(one.key), one.value); hidden != one.hidden {
			t.Errorf("%+v", one)
		}
	}
}

func TestNamesAndPasswordsThatLookAlike(t *testing.T) {
	for _, c := range []struct {
		key    string
		value  any
		hidden bool
	}{
		{"passwordSecretKey", "postgres", false},
		{"passwordSecretKey", "bluebell24", true},
		{"idTokenSecretKey", "panda-id-token", false},
		{"jwtSecretKey", "my-secret-key", true},
		{"secretKey", "ADMIN_PASSWORD", false},
		{"password", "admin-password", true},
		{"s3Credentials", "butler-credentials.ini", false},
		{"password", "top.secret.key", true},
		{"secrets.remoteKey", "platform/agent", false},
		{"onepassword.vaultTitle", "Shop", false},
		{"token", "${env:SHOP_TOKEN}", false},
		{"secret.key", "ca.crt", false},
		{"USE_ID_TOKEN", "1", false},
		{"clientSecret", "Bluebell24", true},
		{"config", "clientSecret: $dex.clientSecret", false},
		{"config", "checksum/secret: abc\n", false},
		{"script", `[ -n "${BOT_TOKEN:-}" ]`, false},
		{"script", "echo ${BOT_TOKEN:-abc}", true},
		{"script", "echo bluebell24 | login --password-stdin", true},
		{"script", "login --host postgres01 --password-stdin", false},
		{"secret", "builder-ssh-key", false},
		{"secret", "my-super-secret", true},
		{"secret", "correct-horse-battery", true},
		{"secret", "ssh-x7k2q9zr4wv8", true},
		{"runnerConfigSecret", "runner-app", false},
		{"secret.key", "token", false},
		{"secret.key", "bluebell", true},
		{"secretKey", "password", true},
		{"clientSecret", tree{"name": "sso", "key": "client-secret"}, false},
		{"clientSecret", tree{"name": "sso", "key": "bluebell"}, true},
		{"apiKeys", []any{tree{"name": "ci", "key": "ci-secret"}}, true},
		{"secret", tree{"items": []any{tree{"key": "cloud", "path": "cloud"}}}, false},
		{"password", "$LOKI_PWD", false},
		{"password", "$ecret_pine", true},
		{"password", "$UMMER_24", true},
		{"password", `{{ index . "db.password" }}`, false},
		{"auth", `{{ printf "%s:%s" .user .password | b64enc }}`, false},
		{"auth", "{{ .user }}:{{ .password }}", false},
		{"auth", "{{ .user }}:pine", true},
		{"password", "{{ .db | default 482913 }}", true},
		{"credentials", "[default]\nsecret_key={{ .key }}\n", false},
		{"credentials", "[default]\nid={{ .id }}\nkey=pine\n", true},
		{"script", "token = f.read().strip()\nsecret = os.environ[\"HOOK\"]\n", false},
		{"script", "secret = os.getenv(\"HOOK\", \"pine\")\n", true},
		{"script", "secret = base64.decode(\"PINE\")\n", true},
		{"script", "password = pine(cone)\n", true},
		{"script", "curl -H \"X-Token: $TOKEN\" \\\n  https://h\n", false},
		{"script", "curl -H \"X-Token: $TOKEN\" -u me:pine https://h\n", true},
		{"url", "https://6a09f637d20e1f66a8e9d45ebe778058.store.example.com", false},
		{"url", "https://store.example.io/6a09f637d20e1f66a8e9d45ebe778058", true},
		{"url", "https://6a09f637d20e1f66a8e9d45ebe778058.m.pipedream.net", true},
		{"templateWelcome", "f324cd8c-a0b1-48fa-b009-69bdf8ba81b0", false},
		{"integration", "f324cd8c-a0b1-48fa-b009-69bdf8ba81b0", true},
		{"any", "Bluebell24", true},
		{"any", "bluebell!", true},
		{"any", "bluebell24", false},
		{"osSku", "Windows2019", false},
		{"db", tree{"user": "shop", "salasana": "bluebell24"}, true},
		{"db", tree{"user": "shopper01", "server": "postgres01"}, false},
	} {
		if _, hidden := new(secret.Collector).Freeze().Value(values.ParsePath(c.key), c.value); hidden != c.hidden {
			t.Errorf("%+v", c)
		}
	}
}
