package importer

import (
	"maps"

	corev1 "k8s.io/api/core/v1"

	"kustz-valtrace/shared/kube/manifest"
	"kustz-valtrace/shared/values"
)

// defaultsOf holds the API server's defaults for an object, under the name of the map or the list that they are in.
// It is nil for a kind that the format does not describe.
func defaultsOf(object manifest.Object) map[string]section {
	usual := commonDefaults()
	switch spec := usual["spec"]; object.Text("kind") {
	case "Deployment", "Service", "Ingress", "HorizontalPodAutoscaler", "PodDisruptionBudget", "ConfigMap", "Secret":
	case "StatefulSet":
		maps.Copy(spec, section{
			"podManagementPolicy": "OrderedReady", "serviceName": "", "volumeMode": "Filesystem",
			"persistentVolumeClaimRetentionPolicy": section{"whenDeleted": "Retain", "whenScaled": "Retain"},
		})
		usual["rollingUpdate"] = section{"partition": int64(0)}
		usual["status"] = section{"phase": "Pending"}
		usual["volumeClaimTemplates"] = section{"apiVersion": "v1", "kind": "PersistentVolumeClaim", "status": section{}}
	case "DaemonSet":
		usual["rollingUpdate"] = section{"maxSurge": int64(0), "maxUnavailable": int64(1)}
	case "CronJob":
		maps.Copy(spec, section{
			"concurrencyPolicy": "Allow", "suspend": false,
			"successfulJobsHistoryLimit": int64(3), "failedJobsHistoryLimit": int64(1),
		})
	case "Job":
		maps.Copy(spec, jobDefaults(object.Map("spec")))
	default:
		return nil
	}
	return usual
}

// jobDefaults leaves out those that another field of this Job changes.
func jobDefaults(job manifest.Object) section {
	usual := section{
		"completionMode": "NonIndexed", "suspend": false, "manualSelector": false,
		"podReplacementPolicy": "TerminatingOrFailed",
	}
	if job["backoffLimitPerIndex"] == nil {
		usual["backoffLimit"] = int64(6)
	}
	if job["completions"] != nil && job.Int("parallelism") == 1 {
		usual["parallelism"], usual["completions"] = int64(1), int64(1)
	}
	return usual
}

func commonDefaults() map[string]section {
	container := section{
		"terminationMessagePath":   corev1.TerminationMessagePathDefault,
		"terminationMessagePolicy": "File",
		"resources":                section{},
	}
	probe := section{
		"timeoutSeconds":   int64(1),
		"periodSeconds":    int64(10),
		"successThreshold": int64(1),
		"failureThreshold": int64(3),
	}
	mode := section{"defaultMode": int64(0o644)}
	return map[string]section{
		"": {"type": "Opaque"},
		"spec": {
			"replicas": int64(1), "revisionHistoryLimit": int64(10), "progressDeadlineSeconds": int64(600),
			"strategy": section{}, "updateStrategy": section{},
			"dnsPolicy": "ClusterFirst", "restartPolicy": "Always", "schedulerName": "default-scheduler",
			"securityContext":               section{},
			"terminationGracePeriodSeconds": int64(30), "minReplicas": int64(1),
			"type": "ClusterIP", "sessionAffinity": "None", "ipFamilyPolicy": "SingleStack",
			"internalTrafficPolicy": "Cluster",
			"externalTrafficPolicy": "Cluster", "allocateLoadBalancerNodePorts": true,
		},
		"strategy":       {"type": "RollingUpdate", "rollingUpdate": section{}},
		"updateStrategy": {"type": "RollingUpdate", "rollingUpdate": section{}},
		"template":       {"metadata": section{}}, "jobTemplate": {"metadata": section{}},
		"rollingUpdate": {"maxSurge": "25%", "maxUnavailable": "25%"},
		"containers":    container, "initContainers": container,
		"livenessProbe": probe, "readinessProbe": probe, "startupProbe": probe,
		"configMap": mode, "secret": mode, "projected": mode, "downwardAPI": mode,
		"metadata":         {"annotations": section{}},
		"httpGet":          {"scheme": "HTTP", "path": "/"},
		"grpc":             {"service": ""},
		"ports":            {"protocol": "TCP", "targetPort": int64(0)},
		"fieldRef":         {"apiVersion": "v1"},
		"resourceFieldRef": {"divisor": "0"},
		"hostPath":         {"type": ""},
	}
}

// dropDefaults takes the defaults out of a map, and the nulls, which templates leave behind.
func dropDefaults(parent string, value any, usual map[string]section) {
	fields, _ := value.(section)
	maps.DeleteFunc(fields, func(name string, field any) bool {
		return field == nil || values.Equal(field, usual[parent][name])
	})
	// These two default to a neighbour.
	switch {
	case usual == nil:
	case parent == "ports" && values.Equal(fields["targetPort"], fields["port"]):
		delete(fields, "targetPort")
	case parent == "spec" && fields["serviceAccount"] != nil: // the older name, which loses to the newer
		if manifest.Object(fields).Text("serviceAccountName") == "" {
			put(fields, "serviceAccountName", fields["serviceAccount"])
		}
		delete(fields, "serviceAccount")
	}
}
