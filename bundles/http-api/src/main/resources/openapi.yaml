openapi: 3.1.0
info:
  title: Ramet
  version: "1"
  description: |
    VMs, snapshots and clones over HTTP. Ramet's docs/http-api.md has the limits and examples.

    A request with a field that is not listed here is refused. Answers may gain fields, and their enumerations values.
servers:
  - url: /v1
security:
  - token: []
paths:
  /self:
    get:
      operationId: getSelf
      summary: Who the caller is, with a limited token's quota and what it uses
      responses:
        "200": {description: The caller, content: {application/json: {schema: {$ref: "#/components/schemas/Self"}}}}
        default: {$ref: "#/components/responses/Error"}
  /vms:
    get:
      operationId: listVms
      summary: List VMs, oldest first
      parameters:
        - {name: label, in: query, description: "KEY=VALUE; all must match", schema: {type: array, maxItems: 64, items: {type: string}}}
        - {name: usage, in: query, description: Whether to measure each, schema: {type: boolean, default: false}}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/after"}
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/VmPage"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createVm
      summary: Run an image, or clone a snapshot
      parameters:
        - {$ref: "#/components/parameters/idempotencyKey"}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewVm"}}}}
      responses:
        "201": {description: It runs, content: {application/json: {schema: {$ref: "#/components/schemas/Vm"}}}}
        "200": {$ref: "#/components/responses/Progress"}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}:
    parameters: [{$ref: "#/components/parameters/vm"}]
    get:
      operationId: getVm
      summary: Describe a VM
      responses:
        "200": {$ref: "#/components/responses/Vm"}
        default: {$ref: "#/components/responses/Error"}
    patch:
      operationId: updateVm
      summary: Give a VM a new time to live, counted from now
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/VmChange"}}}}
      responses:
        "200": {$ref: "#/components/responses/Vm"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeVm
      summary: Remove a VM with its anonymous volumes
      parameters:
        - {name: force, in: query, description: Whether one that runs is killed; otherwise it is refused, schema: {type: boolean, default: false}}
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/start:
    parameters: [{$ref: "#/components/parameters/vm"}]
    post:
      operationId: startVm
      summary: Boot a VM that has exited
      responses:
        "200": {$ref: "#/components/responses/Vm"}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/stop:
    parameters: [{$ref: "#/components/parameters/vm"}]
    post:
      operationId: stopVm
      summary: Send the stop signal, and kill the workload after its grace period
      responses:
        "200": {$ref: "#/components/responses/Vm"}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/pause:
    parameters: [{$ref: "#/components/parameters/vm"}]
    post:
      operationId: pauseVm
      summary: Stop its processors; it keeps its memory
      responses:
        "200": {$ref: "#/components/responses/Vm"}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/unpause:
    parameters: [{$ref: "#/components/parameters/vm"}]
    post:
      operationId: unpauseVm
      summary: Let a paused VM run on
      responses:
        "200": {$ref: "#/components/responses/Vm"}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/reset:
    parameters: [{$ref: "#/components/parameters/vm"}]
    post:
      operationId: resetVm
      summary: Go back to a snapshot, with the same name and ports and a new id
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reset"}}}}
      responses:
        "200": {$ref: "#/components/responses/Vm"}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/egress:
    parameters: [{$ref: "#/components/parameters/vm"}]
    put:
      operationId: setEgress
      summary: Replace its egress policy and all its rules. Taking anything away ends its outgoing connections
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Policy"}}}}
      responses:
        "200": {$ref: "#/components/responses/Vm"}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/forks:
    parameters: [{$ref: "#/components/parameters/vm"}]
    post:
      operationId: forkVm
      summary: Clone a VM as it is now
      parameters:
        - {$ref: "#/components/parameters/idempotencyKey"}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewForks"}}}}
      responses:
        "201": {description: All of them run, content: {application/json: {schema: {$ref: "#/components/schemas/VmPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/exec:
    parameters: [{$ref: "#/components/parameters/vm"}]
    post:
      operationId: exec
      summary: Run a command to its end
      description: "With Accept: application/x-ndjson its output comes as it is written, whole, and the command is killed if the client leaves."
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Command"}}}}
      responses:
        "200":
          description: It ran, whatever its status
          content:
            application/json: {schema: {$ref: "#/components/schemas/CommandResult"}}
            application/x-ndjson: {schema: {$ref: "#/components/schemas/CommandLine"}}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: attach
      summary: Run a command with input, and perhaps a terminal, on a WebSocket
      description: |
        A binary message from the client is input. One from the server is output, after a first byte of 1 for standard output or 2 for standard error.

        Text messages are JSON objects. Each side sends {"taken": BYTES} for the input or output that it has dealt with, and sends no more than
        262,144 bytes beyond the other's receipts. The client may send {"size": {"rows": R, "columns": C}}, {"signal": NUMBER} and {"close_input": true}.
        The server's last message is {"exit_code": N} or {"error": {"kind": …, "message": …}}. The command is killed when the socket closes.
      parameters:
        - {name: command, in: query, required: true, description: Once for each argument, schema: {type: array, minItems: 1, items: {type: string}}}
        - {name: terminal, in: query, schema: {type: boolean, default: false}}
        - {name: environment, in: query, description: NAME=VALUE, schema: {type: array, items: {type: string}}}
        - {name: working_directory, in: query, schema: {type: string}}
        - {$ref: "#/components/parameters/user"}
      responses:
        "101": {description: The WebSocket is open}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/logs:
    parameters: [{$ref: "#/components/parameters/vm"}]
    get:
      operationId: readLogs
      summary: The workload's output
      parameters:
        - {name: follow, in: query, description: Whether to go on until the workload exits, schema: {type: boolean, default: false}}
        - {name: tail, in: query, description: Only this many last lines, schema: {type: integer, minimum: 0, maximum: 100000}}
        - {name: offset, in: query, description: The end of the last piece that was received; it overrides tail, schema: {type: integer, format: int64, minimum: 0}}
      responses:
        "200": {description: One object on each line, content: {application/x-ndjson: {schema: {$ref: "#/components/schemas/LogLine"}}}}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/file:
    parameters: [{$ref: "#/components/parameters/vm"}, {$ref: "#/components/parameters/path"}, {$ref: "#/components/parameters/user"}]
    get:
      operationId: readFile
      summary: Read a file
      responses:
        "200": {description: Its bytes, content: {application/octet-stream: {}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: writeFile
      summary: Make or replace a file, and the directories above it
      requestBody: {content: {application/octet-stream: {schema: {type: string, format: binary}}}}
      responses:
        "200": {$ref: "#/components/responses/File"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeFile
      summary: Remove a file, or a directory with all that it holds
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/file-info:
    parameters: [{$ref: "#/components/parameters/vm"}, {$ref: "#/components/parameters/path"}, {$ref: "#/components/parameters/user"}]
    get:
      operationId: statFile
      summary: Describe a file
      responses:
        "200": {$ref: "#/components/responses/File"}
        default: {$ref: "#/components/responses/Error"}
  /vms/{vm}/directory:
    parameters: [{$ref: "#/components/parameters/vm"}, {$ref: "#/components/parameters/path"}, {$ref: "#/components/parameters/user"}]
    get:
      operationId: listDirectory
      summary: List a directory, in the order of the names
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/after"}]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/FilePage"}}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: makeDirectory
      summary: Make a directory, and those above it, unless it is there
      responses:
        "200": {$ref: "#/components/responses/File"}
        default: {$ref: "#/components/responses/Error"}
  /snapshots:
    get:
      operationId: listSnapshots
      summary: List snapshots, oldest first
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/after"}]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/SnapshotPage"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createSnapshot
      summary: Snapshot a VM, which carries on
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewSnapshot"}}}}
      responses:
        "201": {description: It is stored, content: {application/json: {schema: {$ref: "#/components/schemas/Snapshot"}}}}
        default: {$ref: "#/components/responses/Error"}
  /snapshots/{snapshot}:
    parameters: [{$ref: "#/components/parameters/snapshot"}]
    get:
      operationId: getSnapshot
      summary: Describe a snapshot
      responses:
        "200": {description: The snapshot, content: {application/json: {schema: {$ref: "#/components/schemas/Snapshot"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeSnapshot
      summary: Remove a snapshot
      parameters: [{$ref: "#/components/parameters/force"}]
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Error"}
  /events:
    get:
      operationId: readEvents
      summary: What has happened, and what happens next
      parameters:
        - {name: since, in: query, description: By default now, schema: {type: string, format: date-time}}
        - {name: follow, in: query, description: Whether to wait for more, schema: {type: boolean, default: false}}
      responses:
        "200": {description: One object on each line, content: {application/x-ndjson: {schema: {$ref: "#/components/schemas/Event"}}}}
        default: {$ref: "#/components/responses/Error"}
  /images:
    get:
      operationId: listImages
      summary: The names of the stored images. Only for the owner
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/after"}]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/ImagePage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /pools:
    get:
      operationId: listPools
      summary: List the pools that were asked for. Only for the owner
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/after"}]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/PoolPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /pools/{snapshot}:
    parameters: [{$ref: "#/components/parameters/snapshot"}]
    put:
      operationId: setPool
      summary: Keep clones of a snapshot ready. Only for the owner
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/PoolSize"}}}}
      responses:
        "200": {description: They are ready, content: {application/json: {schema: {$ref: "#/components/schemas/Pool"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removePool
      summary: End a pool. Only for the owner
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Error"}
  /secrets:
    get:
      operationId: listSecrets
      summary: List the secrets, without their values. Secrets are only for the owner
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/after"}]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/SecretPage"}}}}
        default: {$ref: "#/components/responses/Error"}
  /secrets/{secret}:
    parameters: [{name: secret, in: path, required: true, schema: {type: string}}]
    put:
      operationId: setSecret
      summary: Store a secret, or change it for the VMs that run
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewSecret"}}}}
      responses:
        "200": {description: It is stored, content: {application/json: {schema: {$ref: "#/components/schemas/Secret"}}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeSecret
      summary: Delete a secret. Requests that need it are refused from now on
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Error"}
  /groups:
    get:
      operationId: listGroups
      summary: List groups, in the order of their names. Groups are only for the owner
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/after"}]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/GroupPage"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createGroup
      summary: Start a Compose project, or copy a group's snapshot
      parameters:
        - {$ref: "#/components/parameters/idempotencyKey"}
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewGroup"}}}}
      responses:
        "201": {$ref: "#/components/responses/Group"}
        "200": {$ref: "#/components/responses/Progress"}
        default: {$ref: "#/components/responses/Error"}
  /groups/{group}:
    parameters: [{$ref: "#/components/parameters/group"}]
    get:
      operationId: getGroup
      summary: Describe a group
      responses:
        "200": {$ref: "#/components/responses/Group"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: removeGroup
      summary: Remove a group with its VMs and networks
      parameters:
        - {name: volumes, in: query, description: Whether its volumes go too, schema: {type: boolean, default: false}}
        - {name: grace_seconds, in: query, description: By default each service's own, schema: {type: integer, minimum: 0, maximum: 3600}}
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Error"}
  /groups/{group}/reset:
    parameters: [{$ref: "#/components/parameters/group"}]
    post:
      operationId: resetGroup
      summary: Go back to a snapshot of the group, on the same ports
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Reset"}}}}
      responses:
        "200": {$ref: "#/components/responses/Group"}
        default: {$ref: "#/components/responses/Error"}
  /group-snapshots:
    get:
      operationId: listGroupSnapshots
      summary: List the snapshots of groups, in the order of their names
      parameters: [{$ref: "#/components/parameters/limit"}, {$ref: "#/components/parameters/after"}]
      responses:
        "200": {description: A page, content: {application/json: {schema: {$ref: "#/components/schemas/GroupSnapshotPage"}}}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createGroupSnapshot
      summary: Snapshot all VMs of a group at one moment
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/NewGroupSnapshot"}}}}
      responses:
        "201": {description: It is stored, content: {application/json: {schema: {$ref: "#/components/schemas/GroupSnapshot"}}}}
        default: {$ref: "#/components/responses/Error"}
  /group-snapshots/{snapshot}:
    parameters: [{$ref: "#/components/parameters/snapshot"}]
    delete:
      operationId: removeGroupSnapshot
      summary: Remove a group's snapshot
      parameters: [{$ref: "#/components/parameters/force"}]
      responses:
        "204": {description: It is gone}
        default: {$ref: "#/components/responses/Error"}
  /group-snapshots/{snapshot}/verify:
    parameters: [{$ref: "#/components/parameters/snapshot"}]
    post:
      operationId: verifyGroupSnapshot
      summary: Check that this host can restore a group's snapshot
      responses:
        "204": {description: It can}
        default: {$ref: "#/components/responses/Error"}
  /project-digest:
    post:
      operationId: digestProject
      summary: A digest that changes with a Compose project's files, its images and what it mounts. Only for the owner
      requestBody: {required: true, content: {application/json: {schema: {$ref: "#/components/schemas/Project"}}}}
      responses:
        "200": {description: The digest, content: {application/json: {schema: {$ref: "#/components/schemas/ProjectDigest"}}}}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: The owner's socket needs none. A WebSocket may give it as the parameter "token".}
  parameters:
    vm: {name: vm, in: path, required: true, description: A name or an id, schema: {$ref: "#/components/schemas/Name"}}
    snapshot: {name: snapshot, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}
    group: {name: group, in: path, required: true, schema: {$ref: "#/components/schemas/Name"}}
    path: {name: path, in: query, required: true, description: In the container; a relative one starts at its working directory, schema: {type: string, minLength: 1}}
    user: {name: user, in: query, description: "USER[:GROUP]; by default the workload's", schema: {type: string}}
    force: {name: force, in: query, description: Whether it is removed even if it has clones, schema: {type: boolean, default: false}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 1000, default: 100}}
    after: {name: after, in: query, description: The "next" of the page before, schema: {type: string}}
    idempotencyKey:
      name: Idempotency-Key
      in: header
      description: A request that is sent again with the same key gets what the first one made, for as long as that exists.
      schema: {type: string}
  responses:
    Error: {description: A refusal or failure, content: {application/json: {schema: {$ref: "#/components/schemas/Failure"}}}}
    Vm: {description: The VM, content: {application/json: {schema: {$ref: "#/components/schemas/Vm"}}}}
    File: {description: The file, content: {application/json: {schema: {$ref: "#/components/schemas/File"}}}}
    Group: {description: The group, content: {application/json: {schema: {$ref: "#/components/schemas/Group"}}}}
    Progress:
      description: "For Accept: application/x-ndjson. Lines of progress, and then one with the result or the error. The work is cancelled if the client leaves."
      content: {application/x-ndjson: {schema: {$ref: "#/components/schemas/ProgressLine"}}}
  schemas:
    Name: {type: string, pattern: "^[a-zA-Z0-9][a-zA-Z0-9_.-]{0,127}$"}
    Error:
      type: object
      required: [kind, message]
      properties:
        kind: {type: string, enum: [invalid, unauthorized, forbidden, not-found, conflict, lost, too-large, too-many-requests, failed, unsupported, unavailable, exhausted]}
        message: {type: string}
    Failure:
      type: object
      description: Also the last line of a stream that has failed. A stream may have empty lines, which keep it alive.
      required: [error]
      properties:
        error: {$ref: "#/components/schemas/Error"}
    Self:
      type: object
      required: [version, token]
      properties:
        version: {type: string, description: Ramet's}
        token: {description: Null for the owner, anyOf: [{$ref: "#/components/schemas/Token"}, {type: "null"}]}
    Token:
      type: object
      required: [name, templates, ttl_seconds, rate, expires, quota, used]
      properties:
        name: {type: string}
        templates: {type: array, items: {type: string}}
        ttl_seconds: {type: integer, description: The longest that it may give a VM}
        rate: {type: integer, description: Requests a second}
        expires: {type: [string, "null"], format: date-time}
        quota: {$ref: "#/components/schemas/Amounts"}
        used: {$ref: "#/components/schemas/Amounts"}
    Amounts:
      type: object
      required: [vms, memory_mib, disk_bytes]
      properties:
        vms: {type: integer}
        memory_mib: {type: integer}
        disk_bytes: {type: integer, format: int64}
    NewVm:
      type: object
      description: Give an image or a snapshot. A clone takes only the fields down to "wait".
      additionalProperties: false
      properties:
        image: {type: string}
        snapshot: {type: string}
        name: {$ref: "#/components/schemas/Name", description: Only the owner chooses names}
        labels: {type: object, additionalProperties: {type: string}}
        environment: {type: object, additionalProperties: {type: string}, description: In a clone only later commands see these}
        ports: {type: array, items: {type: string}, description: 'As for "ramet run -p", such as "5432" or "8080:80"'}
        egress: {type: string, enum: [allow, public, deny], description: "By default the snapshot's, or the widest that the caller may have"}
        allow: {type: array, items: {type: string}, description: 'As for "ramet run --allow"'}
        secrets: {type: array, maxItems: 64, items: {type: string}, description: 'As for "ramet run --secret". Only for the owner'}
        ttl_seconds: {type: integer, minimum: 1, maximum: 315360000, description: After this it is removed}
        owner_pid: {type: integer, minimum: 1, maximum: 4194304, description: It is removed once this process of the host has ended. Only for the owner}
        wait: {type: boolean, default: false, description: "Whether to answer only once it is healthy; one that is not within five minutes is removed"}
        command: {type: array, items: {type: string}}
        entrypoint: {type: array, items: {type: string}}
        working_directory: {type: string}
        user: {type: string}
        cpus: {type: integer, minimum: 1, maximum: 1024}
        memory_mib: {type: integer, minimum: 128, maximum: 16777216}
        mounts: {type: array, items: {type: string}, description: 'As for "ramet run -v", with absolute paths'}
        health_command: {type: string, description: A line for the container's shell}
        hypervisor: {type: string}
    VmChange:
      type: object
      additionalProperties: false
      required: [ttl_seconds]
      properties:
        ttl_seconds: {type: integer, minimum: 1, maximum: 315360000}
    NewForks:
      type: object
      additionalProperties: false
      properties:
        count: {type: integer, minimum: 1, maximum: 100, default: 1}
        labels: {type: object, additionalProperties: {type: string}}
        ttl_seconds: {type: integer, minimum: 1, maximum: 315360000, description: By default they expire with their source}
        owner_pid: {type: integer, minimum: 1, maximum: 4194304, description: By default their source's. Only for the owner}
    Reset:
      type: object
      additionalProperties: false
      properties:
        snapshot: {$ref: "#/components/schemas/Name", description: By default the one that it was cloned from}
    Vm:
      type: object
      required: [name, id, status, health, exit_code, error, image, command, snapshot, snapshot_id, hypervisor, accelerator, cpus, memory_mib, created, expires, labels, ports, egress, allow, secrets, usage]
      properties:
        name: {type: string}
        id: {type: string}
        status: {type: string, enum: [created, starting, running, paused, exited, restarting]}
        health: {type: [string, "null"], description: "starting, healthy or unhealthy; null without a check"}
        exit_code: {type: [integer, "null"]}
        error: {type: [string, "null"], description: "Why it has no exit code, or did not start"}
        image: {type: string}
        command: {type: array, items: {type: string}}
        snapshot: {type: [string, "null"], description: What a clone was made from}
        snapshot_id: {type: [string, "null"], description: "That snapshot's id, since a name can be used again"}
        hypervisor: {type: string}
        accelerator: {type: string, enum: [kvm, emulated, native]}
        cpus: {type: integer}
        memory_mib: {type: integer}
        created: {type: string, format: date-time}
        expires: {type: [string, "null"], format: date-time}
        labels: {type: object, additionalProperties: {type: string}}
        ports: {type: array, items: {$ref: "#/components/schemas/Port"}}
        egress: {type: string, enum: [allow, public, deny]}
        allow: {type: array, items: {type: string}}
        secrets: {type: array, items: {type: string}, description: Each as NAME=VARIABLE}
        usage: {description: Null unless it was asked for, anyOf: [{$ref: "#/components/schemas/Usage"}, {type: "null"}]}
    Port:
      type: object
      required: [host_ip, host_port, guest_port, protocol]
      properties:
        host_ip: {type: string}
        host_port: {type: integer}
        guest_port: {type: integer}
        protocol: {type: string, enum: [tcp, udp]}
    Usage:
      type: object
      required: [cpu_ms, memory_bytes]
      properties:
        cpu_ms: {type: integer, format: int64}
        memory_bytes: {type: integer, format: int64}
    Command:
      type: object
      additionalProperties: false
      required: [command]
      properties:
        command: {type: array, minItems: 1, items: {type: string}, description: The program and its arguments; no shell reads them}
        environment: {type: object, additionalProperties: {type: string}}
        working_directory: {type: string}
        user: {type: string}
        input: {type: string, description: All of its standard input}
        timeout_seconds: {type: integer, minimum: 1, maximum: 86400, default: 600, description: After this it is killed}
    CommandResult:
      type: object
      required: [exit_code, timed_out, stdout, stderr, truncated]
      properties:
        exit_code: {type: integer, description: "126 or 127 if it could not be started, with the reason in stderr; 137 if it timed out"}
        timed_out: {type: boolean}
        stdout: {type: string, description: "Its first 4 MiB, read as UTF-8"}
        stderr: {type: string}
        truncated: {type: boolean}
    CommandLine:
      type: object
      description: A piece of output; or, in the last line, the exit code or an error
      properties:
        stream: {type: string, enum: [stdout, stderr]}
        data: {type: string, contentEncoding: base64}
        exit_code: {type: integer}
        timed_out: {type: boolean}
        error: {$ref: "#/components/schemas/Error"}
    LogLine:
      type: object
      description: A piece of output, or a gap where the log has dropped some
      properties:
        stream: {type: string, enum: [stdout, stderr]}
        data: {type: string, contentEncoding: base64}
        time: {type: [string, "null"], format: date-time}
        dropped_bytes: {type: integer, format: int64}
        offset: {type: integer, format: int64, description: Of its end in all that the workload has written}
        error: {$ref: "#/components/schemas/Error"}
    ProgressLine:
      type: object
      description: A notice; or a task's bytes; or, in the last line, the result or an error
      properties:
        notice: {type: string}
        task: {type: string}
        done_bytes: {type: integer, format: int64}
        total_bytes: {type: integer, format: int64}
        result: {anyOf: [{$ref: "#/components/schemas/Vm"}, {$ref: "#/components/schemas/Group"}]}
        error: {$ref: "#/components/schemas/Error"}
    File:
      type: object
      required: [path, type, size, mode, owner, group, modified, target]
      properties:
        path: {type: string}
        type: {type: string, enum: [file, directory, symlink, other]}
        size: {type: integer, format: int64}
        mode: {type: integer}
        owner: {type: string}
        group: {type: string}
        modified: {type: string, format: date-time}
        target: {type: [string, "null"]}
    NewSnapshot:
      type: object
      additionalProperties: false
      required: [vm]
      properties:
        vm: {$ref: "#/components/schemas/Name"}
        tag: {$ref: "#/components/schemas/Name", description: "A limited token's gets an ending, which it may leave out when it names the snapshot"}
    Snapshot:
      type: object
      required: [name, id, kind, source, parent, parent_id, image, hypervisor, cpus, memory_mib, created, disk_bytes]
      properties:
        name: {type: string}
        id: {type: string}
        kind: {type: string, enum: [full, diff, disk-only]}
        source: {type: [string, "null"], description: "The name of the VM of which it was taken, if that is known"}
        parent: {type: [string, "null"], description: The snapshot of which that VM was a clone}
        parent_id: {type: [string, "null"]}
        image: {type: string}
        hypervisor: {type: string}
        cpus: {type: integer}
        memory_mib: {type: integer}
        created: {type: string, format: date-time}
        disk_bytes: {type: integer, format: int64}
    Event:
      type: object
      required: [time, kind, name, id, detail]
      properties:
        time: {type: string, format: date-time}
        kind: {type: string, description: 'As in "ramet events", such as start, exit or remove'}
        name: {type: string}
        id: {type: string}
        detail: {type: string}
    Image:
      type: object
      required: [name]
      properties:
        name: {type: string}
    PoolSize:
      type: object
      additionalProperties: false
      required: [count]
      properties:
        count: {type: integer, minimum: 1, maximum: 1000}
        warm_command: {type: array, items: {type: string}, description: Run once in each; by default the health check}
    Pool:
      type: object
      required: [snapshot, count, ready, hits, misses, error]
      properties:
        snapshot: {type: string}
        count: {type: integer}
        ready: {type: integer}
        hits: {type: integer, format: int64}
        misses: {type: integer, format: int64}
        error: {type: [string, "null"]}
    Policy:
      type: object
      additionalProperties: false
      required: [egress]
      properties:
        egress: {type: string, enum: [allow, public, deny]}
        allow: {type: array, items: {type: string}, description: 'As for "ramet update --allow"'}
    NewSecret:
      type: object
      additionalProperties: false
      required: [value]
      properties:
        value: {type: string, minLength: 4, maxLength: 8192}
        hosts: {type: array, items: {type: string}, description: "The servers that may be sent it. A secret that exists keeps its own if there are none"}
    Secret:
      type: object
      required: [name, hosts, created, updated]
      properties:
        name: {type: string}
        hosts: {type: array, items: {type: string}}
        created: {type: string, format: date-time}
        updated: {type: string, format: date-time}
    Project:
      type: object
      description: Compose files on the daemon's host
      additionalProperties: false
      required: [directory]
      properties:
        directory: {type: string, description: "Absolute. Relative paths start here, in the files too"}
        files: {type: array, items: {type: string}, description: By default compose.yaml and its override file}
        environment: {type: object, additionalProperties: {type: string}, description: "The caller's variables: for the files, and for logins and proxies"}
    ProjectDigest:
      type: object
      required: [digest]
      properties:
        digest: {type: string}
    NewGroup:
      type: object
      description: Give a project or a snapshot.
      additionalProperties: false
      properties:
        project: {$ref: "#/components/schemas/Project"}
        snapshot: {$ref: "#/components/schemas/Name"}
        name: {$ref: "#/components/schemas/Name"}
        isolated: {type: boolean, default: false, description: 'For a project: as "ramet up --isolated"'}
        wait: {type: boolean, default: false, description: "For a project: whether to answer only once every service is healthy"}
        ttl_seconds: {type: integer, minimum: 1, maximum: 315360000}
        owner_pid: {type: integer, minimum: 1, maximum: 4194304}
    Group:
      type: object
      required: [name, status, snapshot, created, expires, vms]
      properties:
        name: {type: string}
        status: {type: string, enum: [starting, up, resetting, removing, updating]}
        snapshot: {type: [string, "null"]}
        created: {type: string, format: date-time}
        expires: {type: [string, "null"], format: date-time}
        vms: {type: array, items: {$ref: "#/components/schemas/Vm"}, description: Each has its service's name in the label ramet.service}
    NewGroupSnapshot:
      type: object
      additionalProperties: false
      required: [group, tag]
      properties:
        group: {$ref: "#/components/schemas/Name"}
        tag: {$ref: "#/components/schemas/Name"}
    GroupSnapshot:
      type: object
      required: [name, group, created, services, disk_bytes]
      properties:
        name: {type: string}
        group: {type: string}
        created: {type: string, format: date-time}
        services: {type: array, items: {type: string}}
        disk_bytes: {type: integer, format: int64}
    VmPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Vm"}}
        next: {type: [string, "null"], description: Null on the last page}
    FilePage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/File"}}
        next: {type: [string, "null"], description: Null on the last page}
    SnapshotPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Snapshot"}}
        next: {type: [string, "null"], description: Null on the last page}
    ImagePage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Image"}}
        next: {type: [string, "null"], description: Null on the last page}
    PoolPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Pool"}}
        next: {type: [string, "null"], description: Null on the last page}
    SecretPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Secret"}}
        next: {type: [string, "null"], description: Null on the last page}
    GroupPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/Group"}}
        next: {type: [string, "null"], description: Null on the last page}
    GroupSnapshotPage:
      type: object
      required: [items, next]
      properties:
        items: {type: array, items: {$ref: "#/components/schemas/GroupSnapshot"}}
        next: {type: [string, "null"], description: Null on the last page}
