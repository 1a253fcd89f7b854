// A ringed planet and its moons, lit by one sun. Every ray and shadow has a closed form, so a
// pixel costs a few hundred operations. The planet has radius 1, and its rings lie in y = 0.

const float RINGS_INNER = 1.28;
const float RINGS_OUTER = 2.42;
const float FOCAL_LENGTH = 1.35; // in picture heights
const vec3 SUN = vec3(0.8485, 0.3314, 0.4126);
const vec3 SUNLIGHT = vec3(2.5, 2.25, 1.95);
const vec3 AIR = vec3(0.25, 0.5, 1.0);

// An angle that makes a whole number of turns before `seconds` starts again.
float spin(float turns) {
    return fract(seconds * turns / 1200.0) * 6.2831853;
}

vec2 rotate(vec2 point, float angle) {
    return cos(angle) * point + sin(angle) * vec2(-point.y, point.x);
}

float random(uint key) {
    key *= 0x9e3779b1u;
    return float(int(((key ^ (key >> 15)) * 0x6a09e667u) >> 8)) / 16777216.0;
}

uint key_of(vec3 cell) {
    ivec3 whole = ivec3(cell);
    return uint(whole.x + whole.y * 1619 + whole.z * 1299709);
}

float noise_along(uint key, float part) {
    return mix(random(key), random(key + 1u), part);
}

float line_noise(float at) {
    return noise_along(uint(int(floor(at))), smoothstep(0.0, 1.0, fract(at)));
}

float space_noise(vec3 at) {
    uint key = key_of(floor(at));
    vec3 part = smoothstep(0.0, 1.0, fract(at));
    return mix(mix(noise_along(key, part.x), noise_along(key + 1619u, part.x), part.y),
               mix(noise_along(key + 1299709u, part.x), noise_along(key + 1301328u, part.x), part.y),
               part.z);
}

float clouds(vec3 at) {
    const mat3 twist = mat3(0.0, 1.68, 1.26, -1.68, 0.756, -1.008, -1.26, -1.008, 1.344);
    float sum = 0.0;
    float weight = 0.53;
    for (int octave = 0; octave < 4; octave++) {
        sum += weight * space_noise(at);
        at = twist * at + 7.3;
        weight *= 0.5;
    }
    return sum;
}

// At most one star to a cell of a grid that the sky's sphere cuts through.
vec3 stars(vec3 ray, float cells, float pixel) {
    vec3 cell = floor(ray * cells);
    vec4 dice = bytes_of(scramble(key_of(cell)));
    float apart = distance(ray, normalize(cell + 0.3 + 0.4 * dice.xyz));
    float radius = max(0.7 * pixel, 0.00035);
    float brightness = 0.00035 / radius * 0.012 / (0.004 + dice.w * dice.w) * 30.0 / cells;
    float spot = exp(-apart * apart / (radius * radius)) + 0.03 * exp(-apart * 500.0);
    vec3 tint = mix(vec3(1.0, 0.7, 0.45), vec3(0.55, 0.72, 1.0), fract(dice.x * 17.0));
    return tint * brightness * spot * (1.0 - smoothstep(0.1, 0.3, apart * cells));
}

vec3 sky(vec3 ray, float pixel) {
    float gas = clouds(ray * 4.0 + 3.0);
    float dust = clouds(ray * 9.0 + gas * 2.5);
    float across = dot(ray, vec3(0.35, 0.9, -0.3)) + 0.3 * gas - 0.26;
    float band = exp(-across * across * 14.0);
    vec3 tint = mix(vec3(0.02, 0.13, 0.3), vec3(0.42, 0.07, 0.26), smoothstep(0.35, 0.7, gas));
    vec3 nebula = tint * (0.02 + band * 1.6 * dust * dust * dust * dust * 2.0);
    return nebula + stars(ray, 24.0, pixel) * 2.0 + stars(ray, 90.0, pixel) * (0.6 + 2.0 * band);
}

// How much light the rings stop at `radius`. Detail finer than `blur` fades instead of aliasing.
float ring_density(float radius, float blur) {
    float density = 0.2 + 0.5 * line_noise(radius * 7.0 + 2.0);
    float frequency = 23.0;
    for (int octave = 0; octave < 4; octave++) {
        float visible = 1.0 - smoothstep(0.3, 0.9, frequency * blur);
        density += (line_noise(radius * frequency) - 0.5) * 0.3 * visible;
        frequency *= 2.7;
    }
    float edge = blur + 0.003;
    density += 0.3 * smoothstep(1.5, 1.56, radius) * (1.0 - smoothstep(1.9, 2.3, radius));
    density *= smoothstep(RINGS_INNER, RINGS_INNER + 0.2, radius);
    density *= smoothstep(-edge, edge, RINGS_OUTER - radius);
    density *= mix(0.06, 1.0, smoothstep(-edge, edge, abs(radius - 2.02) - 0.04));
    density *= smoothstep(-edge, edge, abs(radius - 2.3) - 0.007);
    return clamp(density, 0.0, 0.96);
}

// Centre and radius.
vec4 moon(int which) {
    vec2 orbit = which == 0 ? rotate(vec2(2.75, 0.0), 0.35 - spin(-14.0))
                            : rotate(vec2(3.5, 0.0), 3.1 - spin(-9.0));
    return vec4(orbit.x, which == 0 ? 0.25 * orbit.x : -0.12 * orbit.x, orbit.y,
                which == 0 ? 0.13 : 0.17);
}

// 0 in the ball's shadow, 1 outside it.
float lit_past(vec3 point, vec4 ball) {
    vec3 to_ball = ball.xyz - point;
    float along = dot(to_ball, SUN);
    float miss = length(to_ball - along * SUN) - ball.w;
    return along <= 0.0 ? 1.0 : smoothstep(-1.0, 1.0, miss / (0.012 * along + 0.002));
}

// The share of the pixel that a ball covers, how far away it is, and its normal there.
float hit_ball(vec3 eye, vec3 ray, vec4 ball, float pixel, out float depth, out vec3 normal) {
    float along = dot(ball.xyz - eye, ray);
    float miss = length(eye + along * ray - ball.xyz);
    depth = along - sqrt(max(ball.w * ball.w - miss * miss, 0.0));
    normal = normalize(eye + depth * ray - ball.xyz);
    return along <= 0.0 ? 0.0 : clamp((ball.w - miss) / (pixel * along) + 0.5, 0.0, 1.0);
}

vec3 planet_surface(vec3 normal) {
    vec3 at = normal;
    at.xz = rotate(at.xz, spin(22.0) + 0.1 * sin(normal.y * 11.0) * sin(spin(20.0)));

    // A storm winds the bands around itself.
    vec3 eye_of_storm = vec3(0.2, 0.42, 0.8852);
    float storm = exp(-dot(at - eye_of_storm, at - eye_of_storm) * 55.0);
    at.xy = eye_of_storm.xy + rotate(at.xy - eye_of_storm.xy, storm * 6.0);

    float eddies = clouds(at * vec3(5.0, 11.0, 5.0));
    float wisps = clouds(at * vec3(9.0, 34.0, 9.0) + eddies * 6.0);
    float latitude = at.y + 0.11 * eddies + 0.05 * wisps + 4.0;
    vec3 colour = mix(vec3(0.5, 0.17, 0.06), vec3(0.85, 0.62, 0.36), line_noise(latitude * 13.0));
    colour = mix(colour, vec3(0.92, 0.85, 0.74), smoothstep(0.5, 1.0, line_noise(latitude * 29.0)));
    colour = mix(colour, vec3(0.08, 0.25, 0.38), smoothstep(0.6, 1.0, abs(at.y) + 0.2 * eddies - 0.1));
    colour = mix(colour, vec3(0.65, 0.13, 0.04), storm * 0.65);
    return colour * (0.5 + 0.3 * line_noise(latitude * 90.0) + 0.3 * wisps);
}

vec3 planet(vec3 normal, vec3 ray, float pixel) {
    float facing = dot(normal, SUN);
    float light = max(facing, 0.0) * smoothstep(0.0, 0.2, facing);
    float to_rings = -normal.y / SUN.y;
    if (to_rings > 0.0)
        light *= 1.0 - ring_density(length(normal + to_rings * SUN), 0.004 + 20.0 * pixel);
    light *= lit_past(normal, moon(0)) * lit_past(normal, moon(1));
    float rim = 1.0 - clamp(-dot(normal, ray), 0.0, 1.0);
    vec3 ringshine = vec3(0.012, 0.014, 0.024) * (0.4 + abs(normal.y));
    return planet_surface(normal) * (SUNLIGHT * light * (1.0 - 0.6 * rim * rim) + ringshine) +
           AIR * rim * rim * rim * rim * smoothstep(-0.25, 0.5, facing);
}

vec3 halo(vec3 eye, vec3 ray) {
    vec3 closest = eye - dot(eye, ray) * ray;
    float height = max(length(closest) - 1.0, 0.0);
    float glow = exp(-height * 70.0) + 0.05 * exp(-height * 9.0);
    return AIR * glow * smoothstep(-0.25, 0.5, dot(closest, SUN));
}

// Lays the rings over `colour`, which is `depth` away.
vec3 add_rings(vec3 colour, float depth, vec3 eye, vec3 ray, float pixel) {
    float reach = -eye.y / min(ray.y, -1e-6);
    vec3 point = eye + reach * ray;
    float radius = length(point);
    if (reach > depth || radius < RINGS_INNER || radius > RINGS_OUTER + 0.2)
        return colour;
    float foreshortening = dot(point, ray) / (radius * ray.y);
    float blur = pixel * reach * sqrt(1.0 + foreshortening * foreshortening);
    float density = ring_density(radius, blur);
    vec3 ice = mix(vec3(0.55, 0.33, 0.19), vec3(0.72, 0.68, 0.66), line_noise(radius * 9.0));
    float light = lit_past(point, vec4(0.0, 0.0, 0.0, 1.0)) * lit_past(point, moon(0));
    return mix(colour, ice * (SUNLIGHT * light * 0.55 * density + 0.008), density);
}

vec3 moon_surface(int which, vec3 normal) {
    float ground = smoothstep(0.3, 0.7, clouds(normal * 3.5 + float(which) * 9.0));
    vec3 colour = which == 0 ? mix(vec3(0.2, 0.3, 0.42), vec3(0.75, 0.8, 0.85), ground)
                             : mix(vec3(0.35, 0.12, 0.05), vec3(0.75, 0.55, 0.25), ground);
    float light = max(dot(normal, SUN) + 0.12 * (ground - 0.7), 0.0);
    light *= lit_past(moon(which).xyz + normal * moon(which).w, vec4(0.0, 0.0, 0.0, 1.0));
    return colour * (SUNLIGHT * light * 0.7 + 0.012);
}

vec3 trace(vec3 eye, vec3 ray, float pixel) {
    float depth;
    vec3 normal;
    vec3 colour = vec3(0.0);
    float cover = hit_ball(eye, ray, vec4(0.0, 0.0, 0.0, 1.0), pixel, depth, normal);
    if (cover < 1.0)
        colour = sky(ray, pixel) + halo(eye, ray);
    if (cover > 0.0)
        colour = mix(colour, planet(normal, ray, pixel), cover);
    float nearest = cover > 0.0 ? depth : 100.0;
    for (int which = 0; which < 2; which++) {
        cover = hit_ball(eye, ray, moon(which), pixel, depth, normal);
        if (cover > 0.0 && depth < nearest) {
            colour = mix(colour, moon_surface(which, normal), cover);
            nearest = cover > 0.5 ? depth : nearest;
        }
    }
    return add_rings(colour, nearest, eye, ray, pixel);
}

vec4 shade(ivec2 pixel) {
    // The camera swings to and fro, always above the rings.
    vec3 eye = vec3(0.0, 1.25 + 0.4 * sin(spin(17.0)), 4.6);
    eye.xz = rotate(eye.xz, 0.1 + 0.45 * sin(spin(12.0)));
    vec3 forward = normalize(-eye);
    vec3 right = normalize(cross(forward, vec3(0.0, 1.0, 0.0)));

    float span = min(float(size.y), float(size.x) * 0.5625);
    vec2 screen = rotate((vec2(pixel) + 0.5 - 0.5 * vec2(size)) / span - vec2(0.0, 0.04), -0.3);
    vec3 ray = normalize(screen.x * right + screen.y * cross(right, forward) +
                         FOCAL_LENGTH * forward);

    vec3 colour = 1.0 - exp(-trace(eye, ray, 1.0 / (span * FOCAL_LENGTH)));
    float dither = random(uint(pixel.x + pixel.y * 32771)) - 0.5; // against bands in the dark
    return vec4(pow(max(colour, 1e-6), vec3(1.0 / 2.2)) + dither / 255.0, 1.0);
}
