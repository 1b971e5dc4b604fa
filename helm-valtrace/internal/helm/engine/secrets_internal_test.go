package engine

import "testing"

func TestWhichTemplatesMayMakeASecret(t *testing.T) {
	for template, want := range map[string]bool{
		"kind: Secret\n":                                         true,
		"kind: Pod\n---\n{\"kind\": \"Secret\"}":                 true,
		"kind: {{ .Values.kind }}\n":                             true,
		"{{ .Values.extra }}":                                    true,
		"kind: Pod\n---\n{{ include \"secret\" . }}\n":           true,
		"kind: Pod\n---\n{{ include \"secret\" . | nindent 0 }}": true,
		"kind: Pod\n{{ include \"labels\" . | indent 4 }}\n":     false,
		"kind: SecretStore\n":                                    false,
	} {
		if mayMakeSecret([]byte(template)) != want {
			t.Errorf("%q: want %v", template, want)
		}
	}
}
