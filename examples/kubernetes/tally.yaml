# Each version of the script has its own ConfigMap. A pod that restarts then keeps its version, and naming
# the next one in the StatefulSet starts a rolling restart.
apiVersion: v1
kind: ConfigMap
metadata:
  name: tally-v1
immutable: true
data:
  script.sql: |
    CREATE STREAM sales (id STRING KEY, shop STRING, amount DECIMAL(9, 2))
        WITH (KAFKA_TOPIC='sales', VALUE_FORMAT='JSON');

    CREATE TABLE totals WITH (KAFKA_TOPIC='totals') AS
        SELECT shop, COUNT(*) AS sales, MAX(amount) AS largest FROM sales GROUP BY shop;
  kafka.properties: |
    security.protocol=SASL_SSL
    ssl.ca.location=/run/secrets/tally/ca.pem
    sasl.mechanism=SCRAM-SHA-512
    sasl.username=weir
    sasl.password=${file:/run/secrets/tally/kafka-password}
---
apiVersion: v1
kind: Service
metadata:
  name: tally
spec:
  clusterIP: None
  # A pod that is restoring has metrics worth seeing.
  publishNotReadyAddresses: true
  selector:
    app: tally
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: tally
spec:
  serviceName: tally
  replicas: 2
  # Pods start and scale together. An update still takes one at a time.
  podManagementPolicy: Parallel
  updateStrategy:
    type: RollingUpdate
  minReadySeconds: 15
  selector:
    matchLabels:
      app: tally
  template:
    metadata:
      labels:
        app: tally
    spec:
      # A stop takes about a second, and up to about 25 while Kafka is down.
      terminationGracePeriodSeconds: 60
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: weir
          image: example.com/weir:VERSION # yours: see README.md
          command: [weir]
          args:
            - run
            - /etc/tally/script.sql
            - --log-format=json
            - --brokers=$(KAFKA_BROKERS)
            - --config=/etc/tally/kafka.properties
            - --group=tally
            - --instance-id=$(POD_NAME)
            - --state-dir=/var/lib/tally
            - --memory=256MB
            - --http=0.0.0.0:8080
          env:
            - name: KAFKA_BROKERS
              value: kafka.example.com:9093
            - name: TMPDIR
              value: /var/tmp/tally
            - name: POD_NAME
              valueFrom:
                fieldRef:
                  fieldPath: metadata.name
            - name: WEIR_HTTP_TOKEN
              valueFrom:
                secretKeyRef:
                  name: tally
                  key: http-token
          ports:
            - name: http
              containerPort: 8080
          # The port opens once the script is compiled.
          startupProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 2
            failureThreshold: 60
          # It answers during a restore and an outage too, which a restart would not shorten.
          livenessProbe:
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: http
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests:
              cpu: "1"
              memory: 768Mi
            limits:
              memory: 768Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: script
              mountPath: /etc/tally
              readOnly: true
            - name: secrets
              mountPath: /run/secrets/tally
              readOnly: true
            - name: state
              mountPath: /var/lib/tally
            - name: scratch
              mountPath: /var/tmp/tally
      volumes:
        - name: scratch
          emptyDir: {}
        - name: script
          configMap:
            name: tally-v1
        - name: secrets
          secret:
            secretName: tally
            defaultMode: 0440
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests:
            storage: 10Gi
