package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What Docker's API says of things, compared with what they are. The client is docker-py. */
class DockerRepliesTest {
    private static final String PRELUDE = """
            import docker, json, os, socket, subprocess, time
            client = docker.from_env(timeout=600)
            api, run, BOX = client.api, client.containers.run, 'builtin/busybox'
            client.images.pull(BOX)
            def host(script): return subprocess.check_output(['bash', '-ec', script], text=True).strip()
            def inside(container, script): return container.exec_run(['sh', '-c', script]).output.decode().strip()
            def inspect(container): return api.inspect_container(getattr(container, 'id', container))
            def until(condition):
                end = time.time() + 90 * float(os.environ['RAMET_TIMEOUT_SCALE'])
                while not condition():
                    assert time.time() < end
                    time.sleep(0.1)
            def refusal(work):
                try: work()
                except docker.errors.APIError as error: return error.status_code
            """;

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    @BeforeAll
    static void needTheClient() {
        assumeTrue(
                Files.isDirectory(Path.of("/usr/lib/python3/dist-packages/docker")), "python3-docker is not installed");
    }

    private static String python(String program) {
        return HOST.text("export DOCKER_HOST=unix://$(docker_socket); /usr/bin/python3 - <<'PYTHON'\n" + PRELUDE
                + program + "PYTHON\n");
    }

    @Test
    void outputIsWholeHoweverLateTheClientReadsTheHead() {
        assertEquals("""
                b'hi\\n'
                [b'', b'hi\\n'] [b'', b'log\\n']
                {b'hi\\n'}
                127 True
                True None False 4""", python("""
                def late(path, body):
                    with socket.socket(socket.AF_UNIX) as line:
                        line.connect(os.environ['DOCKER_HOST'][len('unix://'):])
                        line.sendall(f'POST {path} HTTP/1.1\\r\\nUpgrade: tcp\\r\\nContent-Length: {len(body)}\\r\\n\\r\\n{body}'.encode())
                        time.sleep(1)
                        return [line.recv(8192).split(b'\\r\\n\\r\\n')[1], line.makefile('rb').read()[8:]]
                print(run(BOX, 'echo hi'))
                box = run(BOX, ['sh', '-c', 'echo log; sleep 999'], detach=True)
                until(box.logs)
                print(late(f'/exec/{api.exec_create(box.id, "echo hi")["Id"]}/start', '{}'),
                      late(f'/containers/{box.id}/attach?logs=1&stdout=1', ''))
                print({box.exec_run('echo hi').output for _ in range(20)})
                absent = box.exec_run('absent')
                print(absent.exit_code, b'executable file not found' in absent.output)
                apart = api.exec_create(box.id, ['sh', '-c', 'until [ -e /go ]; do sleep 0.1; done; exit 4'])['Id']
                api.exec_start(apart, detach=True)
                during = api.exec_inspect(apart)
                assert inspect(box)['ExecIDs'] == [apart]
                inside(box, 'touch /go')
                until(lambda: not api.exec_inspect(apart)['Running'])
                print(during['Running'], during['ExitCode'], 'Health' in inspect(box)['State'], api.exec_inspect(apart)['ExitCode'])
                """));
    }

    @Test
    void aGivenIntervalIsKeptAndItsProbesAreLogged() {
        assertEquals("""
                False
                unhealthy True {(3, 'no\\n')}
                {'Test': ['CMD-SHELL', 'echo >> /runs; echo no; exit 3'], 'Interval': 3600000000000, 'StartPeriod': 1000000, 'StartInterval': 1000000, 'Retries': 1}
                1 1""", python("""
                check = {'Test': ['CMD-SHELL', 'echo >> /runs; echo no; exit 3'], 'Retries': 1,
                         'Interval': 3600 * 10**9, 'StartPeriod': 10**6, 'StartInterval': 10**6}
                def create(check):
                    return api.create_container_from_config({'Image': BOX, 'Cmd': ['sleep', '999'], 'Healthcheck': check})['Id']
                rare, often = create(check), create({**check, 'Interval': 10**8, 'Retries': 6})
                print('Health' in inspect(often)['State'])
                api.start(rare), api.start(often)
                until(lambda: inspect(often)['State']['Health']['Status'] == 'unhealthy')
                health = inspect(often)['State']['Health']
                print(health['Status'], health['FailingStreak'] >= 6 and len(health['Log']) == 5,
                      {(probe['ExitCode'], probe['Output']) for probe in health['Log']})
                print(inspect(rare)['Config']['Healthcheck'])
                runs = inside(client.containers.get(rare), 'cat /runs 2> /dev/null | wc -l')
                print(int(int(runs) <= 1), int(len(inspect(rare)['State']['Health']['Log']) <= 1))
                """));
    }

    @Slow
    @Test
    void networksAreAsTheGuestSeesThem() {
        assertEquals("""
                {'80/tcp': 1, '81/tcp': None} [80, 81]
                True False
                '' {}""", python("""
                front, back = client.networks.create('front'), client.networks.create('back')
                def start(networks, **more):
                    made = api.create_container_from_config({'Image': BOX, 'Cmd': ['sleep', '999'],
                        'NetworkingConfig': {'EndpointsConfig': networks}, **more})['Id']
                    api.start(made)
                    return client.containers.get(made)
                plain = start({}, ExposedPorts={'81/tcp': {}}, HostConfig={'PortBindings': {'80/tcp': [{}]}})
                both = start({'front': {'Aliases': ['db']}, 'back': {}})
                for box, name in (plain, 'bridge'), (both, 'front'):
                    told = inspect(box)['NetworkSettings']['Networks'][name]
                    assert f"inet {told['IPAddress']}/{told['IPPrefixLen']} " in inside(box, 'ip address show eth0'), told
                    assert told['MacAddress'] == inside(box, 'cat /sys/class/net/eth0/address'), told
                    assert f"default via {told['Gateway']} " in inside(box, 'ip route'), told
                    assert api.inspect_network(name)['Containers'][box.id]['MacAddress'] == told['MacAddress']
                settings = inspect(plain)['NetworkSettings']
                assert settings['IPAddress'] == settings['Networks']['bridge']['IPAddress']
                print({port: bound and len(bound) for port, bound in settings['Ports'].items()},
                      [port['PrivatePort'] for port in api.containers(filters={'id': plain.id})[0]['Ports']])
                def finds(network):
                    address = inspect(both)['NetworkSettings']['Networks'][network]['IPAddress']
                    box = start({network: {}})
                    assert address in inside(box, f'nslookup -type=a {both.name}')
                    return address in inside(box, 'nslookup -type=a -timeout=1 db')
                print(finds('front'), finds('back'))
                plain.kill()
                print(repr(inspect(plain)['NetworkSettings']['IPAddress']), inspect(plain)['NetworkSettings']['Ports'])
                host('ramet network rm -f front back')
                """));
    }

    @Slow
    @Test
    void anEndIsToldAsItWas() {
        assertEquals("""
                137 True
                7 False running True
                created 127
                True
                ['create', 'start', 'kill', 'die', 'stop', 'start', 'restart', 'kill', 'die', 'destroy'] 400 True""", python("""
                began = time.time()
                greedy = run(BOX, ['sh', '-c', 'held=$(yes | head -c 9000000); echo up; sleep 999; true'], detach=True)
                until(greedy.logs)
                # This key has the kernel kill its largest process, as it does when memory runs out.
                subprocess.run(['ramet', 'exec', '--vm', greedy.id, 'sh', '-c', 'echo f > /proc/sysrq-trigger'])
                print(greedy.wait()['StatusCode'], inspect(greedy)['State']['OOMKilled'])
                box = run(BOX, ['sh', '-c', 'trap "exit 7" TERM; echo up; sleep 999 & wait'], labels={'role': 'again'}, detach=True)
                until(box.logs)
                waiting = api.post(api._url('/containers/{0}/wait', box.id), stream=True)
                box.restart()
                state = inspect(box)['State']
                print(waiting.json()['StatusCode'], state['OOMKilled'], state['Status'], state['FinishedAt'] > '2000')
                broken = client.containers.create(BOX, 'absent')
                assert refusal(broken.start) == 400
                print(inspect(broken)['State']['Status'], inspect(broken)['State']['ExitCode'])
                box.kill()
                assert client.containers.prune({'until': '1h'})['ContainersDeleted'] is None
                print(client.containers.prune()['SpaceReclaimed'] > 0)
                events = api.events(since=began, until=time.time(), filters={'label': 'role=again', 'image': BOX}, decode=True)
                print([event['Action'] for event in events], refusal(lambda: api._raise_for_status(api.get(api._url('/events'), params={'filters': '{"colour": ["red"]}'}))),
                      'without swap' in api.create_container(BOX, 'true', host_config={'Memory': 1 << 28, 'MemorySwap': 1 << 30})['Warnings'][0])
                """));
    }

    @Slow
    @Test
    void requestsTakeEffectAndStatsAreTheGuests() {
        TestImages.toolbox(HOST);
        assertEquals("""
                1048576 unset
                ['bind /host ro', 'volume /anonymous rw', 'volume /named rw'] {'/anonymous': {}} INT 3
                True True 1 ['eth0']""", python("""
                image = host('ramet image pull oci:toolbox:latest | tail -n 1')
                binds = [os.getcwd() + ':/host:ro', 'named:/named']
                box = client.containers.get(api.create_container_from_config({
                    'Image': image, 'Cmd': ['sleep', '999'], 'Env': ['FROM_IMAGE'], 'Volumes': {'/anonymous': {}},
                    'StopSignal': 'INT', 'StopTimeout': 3, 'HostConfig': {'ShmSize': 1 << 30, 'Binds': binds}})['Id'])
                box.start()
                print(inside(box, 'echo $(df -k /dev/shm | tail -n 1 | tr -s " " | cut -d " " -f 2) ${FROM_IMAGE-unset}'))
                told = inspect(box)
                assert told['HostConfig']['Binds'] == binds
                assert all(os.path.exists(mount['Source']) for mount in told['Mounts'])
                print(sorted(f"{mount['Type']} {mount['Destination']} {mount['Mode']}" for mount in told['Mounts']),
                      *(told['Config'][key] for key in ('Volumes', 'StopSignal', 'StopTimeout')))
                def written(stats): return sum(disk['value'] for disk in stats['blkio_stats']['io_service_bytes_recursive'] if disk['op'] == 'write')
                before = box.stats(stream=False)
                inside(box, 'dd if=/dev/zero of=/dev/shm/held bs=1M count=40; dd if=/dev/zero of=/written bs=1M count=8 conv=fsync')
                after = box.stats(stream=False)
                print(after['memory_stats']['usage'] - before['memory_stats']['usage'] > 30 << 20,
                      written(after) - written(before) >= 8 << 20, after['pids_stats']['current'], list(after['networks']))
                box.remove(force=True, v=True), client.volumes.get('named').remove()
                """));
    }

    @Slow
    @Test
    void aNameIsNoPrefixOfAnIdAndARefusalMakesNoFolder() {
        assertEquals("""
                True
                400 False True
                400 400""", python("""
                image = client.images.get(BOX)
                name = image.id.removeprefix('sha256:')[:3]
                for tag in name, 'kept': image.tag(tag)
                api.remove_image(name)
                print(client.images.get('kept').id == image.id)
                api.remove_image('kept')
                folder = os.path.abspath('missing')
                create = lambda **more: client.containers.create(BOX, 'true', volumes=[folder + ':/x'], **more)
                print(refusal(lambda: create(mac_address='02:00:00:00:00:01')), os.path.exists(folder), bool(create()) and os.path.isdir(folder))
                starts = []
                while len(starts) == len(set(starts)): starts.append((last := create()).id[0])
                print(refusal(lambda: api.remove_container(starts[-1], force=True)), refusal(lambda: last.commit(conf={'Env': ['BARE']})))
                """));
    }

    @Slow
    @Test
    void imagesAndTheVmsOfOtherFrontEndsAreDescribed() {
        assertEquals("""
                2001-02-03T04:05:06Z 981173106 ada SIGUSR1 1
                source ['sh', '-c'] ['sleep 999'] ['90/tcp'] SIGUSR1 True
                cloned ['sh', '-c'] ['sleep 999'] ['90/tcp'] SIGUSR1 True
                forked ['sh', '-c'] ['sleep 999'] ['90/tcp'] SIGUSR1 True
                ramet.snapshot/warm ['sleep 999'] True
                True 404 500""", python("""
                host(\"""mkdir -p root/bin; cp /bin/busybox root/bin; ln -sf busybox root/bin/sh; tar -C root -cf root.tar .
                    umoci init --layout dated; umoci new --image dated:1; umoci raw add-layer --image dated:1 root.tar
                    umoci config --image dated:1 --created 2001-02-03T04:05:06Z --author ada --config.stopsignal SIGUSR1 \\\\
                        --config.entrypoint sh --config.entrypoint=-c --config.cmd 'sleep 999' --config.exposedports 90/tcp
                    ramet run -d --name source oci:dated:1; ramet snapshot create source --tag warm
                    ramet clone warm --name cloned; ramet rename $(ramet fork source) forked\""")
                image = api.inspect_image(inspect('source')['Image'])
                print(image['Created'], next(one['Created'] for one in api.images() if one['Id'] == image['Id']),
                      image['Author'], image['Config']['StopSignal'], len(image['RootFS']['Layers']))
                for name in 'source', 'cloned', 'forked':
                    config = inspect(name)['Config']
                    print(name, config['Entrypoint'], config['Cmd'], list(config['ExposedPorts']), config['StopSignal'],
                          (inspect(name)['Image'] == image['Id']) == (name != 'cloned'))
                snapshot = api.inspect_image(inspect('cloned')['Config']['Image'])
                print(inspect('cloned')['Config']['Image'], snapshot['Config']['Cmd'], snapshot['Id'] == inspect('cloned')['Image'])
                with open('registry.yml', 'w') as file:
                    json.dump({'version': '0.1', 'storage': {'inmemory': {}}, 'http': {'addr': '127.0.0.1:5001'}}, file)
                with subprocess.Popen(['docker-registry', 'serve', 'registry.yml'], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as registry:
                    try:
                        until(lambda: not subprocess.call(['curl', '-so', '/dev/null', '127.0.0.1:5001']))
                        digest = host('skopeo copy -q --digestfile digest --dest-tls-verify=false oci:dated:1 docker://127.0.0.1:5001/dated; cat digest')
                        pulled = client.images.pull('127.0.0.1:5001/dated', 'latest').attrs['RepoDigests']
                        absent = refusal(lambda: api.pull('127.0.0.1:5001/absent', 'latest'))
                    finally:
                        registry.kill()
                print(pulled == ['127.0.0.1:5001/dated@' + digest], absent, refusal(lambda: api.pull('127.0.0.1:5001/dated', 'latest')))
                """));
    }
}
