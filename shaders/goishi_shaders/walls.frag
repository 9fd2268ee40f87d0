// Plaster between wooden posts. By day, the wall that the key light comes through is of paper screens.
// The lens is focused on the table, so all of it is blurred.

in vec3 p;
flat in vec2 outwards;

out vec4 colour;

// The share of a blurred spot at x that is covered by bars of this width, which repeat.
float bars(float x, float period, float width, float blur) {
    float from_bar = abs(fract(x / period + 0.5) - 0.5) * period;
    return smoothstep(-blur, blur, from_bar + 0.5 * width) - smoothstep(-blur, blur, from_bar - 0.5 * width);
}

void main() {
    float along = dot(p.xy, outwards.yx), height = p.z - board.w;
    float blur = 4.0 + distance(p, eye.xyz) * max(1.5 * eye.w, 3.5 / focus.x);
    vec3 wood = vec3(0.24, 0.14, 0.06), albedo = vec3(0.64, 0.54, 0.37);
    float frame = max(bars(along + 477.5, 955.0, 70.0, blur), bars(height - 20.0, 1800.0, 130.0, blur));
    float facing = -dot(outwards, key_light.xy);
    vec3 light = (ceiling + walls + 0.5 * key_colour * max(facing, 0.0)) * mix(0.6, 1.0, height / (height + 200.0));
    light *= 3.1 * pool(vec3(p.xy, 0.0));

    float is_screen = room.x * step(0.7 * length(key_light.xy), -facing) * (1.0 - smoothstep(1750.0, 1850.0, height));
    float lattice = max(bars(along + 477.5, 955.0 / 4.0, 12.0, blur), bars(height, 180.0, 12.0, blur));
    vec3 paper = key_colour * (0.7 + 0.5 * smoothstep(0.0, 900.0, height)) * (1.0 - 0.85 * lattice);
    // The floor runs on behind the wall, so fading the wall's foot blurs the line where they meet.
    float cover = smoothstep(0.0, min(2.5 * blur, 70.0), height);
    colour = vec4(to_display(mix(mix(albedo * light, paper, is_screen), wood * light, frame)), cover);
}
