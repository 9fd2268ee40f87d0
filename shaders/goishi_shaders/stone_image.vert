// A quad that faces the eye and covers one stone's mirror image, beneath the board's top.

uniform vec2 limits;  // the sine of the view's angle, and the stone's height, at which wax shows nothing
uniform float image_radii;

in vec2 corner;
in int stone;

out vec3 on_quad;
flat out vec4 centre, turn, shape, rim;
flat out vec4 albedo;  // w: how strongly the image shows
flat out float blur;   // the tangent of the angle by which the surface spreads a reflection

void main() {
    centre = stone_texel(stone, CENTRE);
    turn = stone_texel(stone, TURN);
    shape = stone_texel(stone, SHAPE);
    rim = stone_texel(stone, RIM);
    vec3 middle = centre.xyz * vec3(1.0, 1.0, -1.0), forward = normalize(middle - eye.xyz);
    float sine = -forward.z, strength = min(2.1 * reflectance(sine, 0.04, 0.1), 0.62);
    bool on_glass = stone_texel(stone, MOTTLE).w == OVER_GLASS;
    if (on_glass) strength += 0.12;
    else strength *= (1.0 - smoothstep(0.75, 1.0, sine / limits.x)) * (1.0 - smoothstep(0.3, 1.0, centre.z / limits.y));
    albedo.rgb = stone_texel(stone, ALBEDO).rgb;
    // The image is laid on in the display's colours, which clip a white stone's light. More cover makes up for that.
    albedo.w = strength * (1.0 + 0.3 * albedo.g) * stone_texel(stone, STATE).x;
    blur = on_glass ? 0.002 : 0.11;

    vec3 axis = stone_texel(stone, AXIS).xyz * vec3(1.0, 1.0, -1.0);
    vec3 wide = normalize(cross(forward, vec3(1e-4, 0.0, 1.0))), tall = cross(wide, forward);
    float reach = min(shape.x - shape.y * abs(dot(tall, axis)), centre.w);
    vec2 extent = vec2(centre.w, reach) + (image_radii - 1.0) * centre.w;
    on_quad = middle + wide * (corner.x * extent.x) + tall * (corner.y * extent.y);
    gl_Position = view_projection * vec4(on_quad, 1.0);
}
